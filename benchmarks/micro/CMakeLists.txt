if(NOT TARGET aleph_measure)
  return()
endif()
find_package(benchmark QUIET)
if(NOT TARGET benchmark::benchmark)
  aleph_skip("the microbenchmarks" "Google Benchmark was not found (Debian: libbenchmark-dev)")
  return()
endif()

# Nothing in these files is timed, so they are compiled for a quick build.
set(untimed main.cc ratio_table.cc rows.cc setting_cases.cc space_cases.cc
  ../tree/scan_workloads.cc)
add_library(aleph_micro_untimed OBJECT ${untimed})
target_compile_options(aleph_micro_untimed PRIVATE -O0)
target_link_libraries(aleph_micro_untimed PUBLIC aleph_measure benchmark::benchmark)

file(GLOB timed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
list(REMOVE_ITEM timed ${untimed})
add_executable(aleph_micro ${timed})
target_link_libraries(aleph_micro PRIVATE aleph_micro_untimed)
