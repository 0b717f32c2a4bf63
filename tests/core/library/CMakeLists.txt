aleph_add_test(library_test OPTIMIZE
  SOURCES
    dedup_test.cc
    filter_allocation_test.cc
    filter_memory_test.cc
    filter_model_test.cc
    filter_test.cc
    golden_test.cc
    merge_test.cc
    prefix_table_test.cc
    saved_filter_test.cc
    seal_test.cc
  LIBRARIES aleph_core)

add_executable(dedup_example ${PROJECT_SOURCE_DIR}/docs/examples/dedup.cc)
target_link_libraries(dedup_example PRIVATE aleph::core)
if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME DedupExample
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dedup_example_test.sh $<TARGET_FILE:dedup_example>)
  set_tests_properties(DedupExample PROPERTIES LABELS core/library/dedup_example)
endif()
