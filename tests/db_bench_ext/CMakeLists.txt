# The tests of --from_db need only RocksDB. The others also run the db_bench,
# gnuplot and xmllint on PATH.
aleph_add_test(db_bench_ext_test
  SOURCES advice_test.cc any_database_test.cc check_test.cc command_line_test.cc compare_test.cc
    evidence_test.cc from_db_test.cc key_file_test.cc old_formats_test.cc outputs_test.cc program.cc
    report_test.cc scenarios_test.cc timing_test.cc tree_test.cc
  LIBRARIES aleph_compare GTest::gmock)
target_compile_definitions(db_bench_ext_test PRIVATE
  DB_BENCH_EXT="$<TARGET_FILE:db_bench_ext>"
  GOLDEN_JSON="${CMAKE_CURRENT_SOURCE_DIR}/format_1.json"
  ALEPH_GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden")
add_dependencies(db_bench_ext_test db_bench_ext)

# scripts/timing compiles its own copy of slowdown.cc. This target only makes
# sure that the file is compiled and linted with the rest.
add_library(slowdown MODULE slowdown.cc)
