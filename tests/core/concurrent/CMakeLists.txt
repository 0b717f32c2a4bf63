aleph_add_test(concurrent_filter_test OPTIMIZE
  SOURCES
    concurrent_filter_test.cc
    rate_test.cc
    store_test.cc
  LIBRARIES aleph_core)
