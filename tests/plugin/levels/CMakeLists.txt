aleph_add_test(levels_test
  SOURCES families_test.cc promises_test.cc ../support/database.cc ../support/observers.cc
  LIBRARIES aleph_tree)
