aleph_add_test(scan_test
  SOURCES
    histories_test.cc
    options_test.cc
    trees_test.cc
    unfiltered_test.cc
    ../support/database.cc
  LIBRARIES aleph_tree)
target_compile_definitions(scan_test PRIVATE
  ALEPH_GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/../golden")
