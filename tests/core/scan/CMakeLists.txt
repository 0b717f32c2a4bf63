aleph_add_test(scan_filter_test OPTIMIZE
  SOURCES scan_filter_test.cc ${PROJECT_SOURCE_DIR}/benchmarks/tree/scan_workloads.cc
  LIBRARIES aleph_core)
