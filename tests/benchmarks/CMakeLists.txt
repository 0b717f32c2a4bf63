if(TARGET aleph_support)
  aleph_add_test(support_test SOURCES paired_timer_test.cc statistics_test.cc text_table_test.cc
    LIBRARIES aleph_support)
endif()

if(TARGET aleph_measure)
  # This part needs RocksDB.
  target_sources(support_test PRIVATE measure_test.cc)
  target_link_libraries(support_test PRIVATE aleph_measure GTest::gmock)
endif()

if(TARGET aleph_micro)
  function(aleph_add_micro_test name expected)
    add_test(NAME ${name} COMMAND aleph_micro --benchmark_min_time=0.001 ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS benchmarks/aleph_micro
      PASS_REGULAR_EXPRESSION "${expected}")
  endfunction()
  aleph_add_micro_test(MicroPrintsRatios
    "aleph/bloom.*build/100K: ns( +[|] +[0-9.]+)+ +[|]\n"
    --benchmark_filter=/100K/ --benchmark_repetitions=1)
  aleph_add_micro_test(MicroPairsOnlyTheChosenCases
    "bloom [|] +aleph [|] +aleph/bloom [|].*fenced-absent: ns[ |0-9.~]+ .[0-9.]+, [0-9.]+. [|]\n$"
    "--benchmark_filter=^query/100K/fenced-absent/(bloom|aleph)$")
  aleph_add_micro_test(MicroWritesPlainNames "\"name\": \"open/1K/bloom_median\""
    --benchmark_filter=open/1K/bloom --benchmark_out=/dev/stdout)
endif()
