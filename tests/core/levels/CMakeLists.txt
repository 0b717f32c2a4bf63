aleph_add_test(allocator_test OPTIMIZE
  SOURCES allocator_test.cc key_map_test.cc key_sample_test.cc level_ranges_test.cc
  LIBRARIES aleph_core)
