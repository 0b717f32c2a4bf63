# Charts, and the child processes that draw them.
add_library(aleph_plot STATIC plot.cc interrupt.cc process.cc)
target_include_directories(aleph_plot PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(aleph_plot PRIVATE -O1)

find_package(Boost QUIET CONFIG)
find_package(absl QUIET)
find_package(fmt QUIET)
if(NOT Boost_FOUND OR NOT absl_FOUND OR NOT fmt_FOUND)
  aleph_skip("db_bench_ext, the microbenchmarks and the study"
    "they need Boost.Math, Abseil and fmt (Debian: libboost-dev libabsl-dev libfmt-dev)")
  return()
endif()

# Timing, statistics and tables. Like the charts, they need no RocksDB.
add_library(aleph_support STATIC paired_timer.cc statistics.cc text_table.cc)
target_include_directories(aleph_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(aleph_support PRIVATE -O1)
target_link_libraries(aleph_support PUBLIC absl::strings fmt::fmt PRIVATE Boost::headers)

if(NOT TARGET rocksdb_aleph_static)
  return()
endif()

add_library(aleph_measure STATIC
  heap_meter.cc measure.cc platform.cc policy.cc policy_text.cc)
target_link_libraries(aleph_measure
  PUBLIC aleph_support aleph::rocksdb_static PRIVATE ${CMAKE_DL_LIBS})
