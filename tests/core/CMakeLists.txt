add_compile_definitions(ALEPH_GOLDEN_DIR="${PROJECT_SOURCE_DIR}/tests/golden")
if(ALEPH_SANITIZE)
  add_compile_definitions(ALEPH_SANITIZED) # For Seeds() in test_util.h.
endif()
add_subdirectory(concurrent)
add_subdirectory(levels)
add_subdirectory(library)
add_subdirectory(scan)
add_subdirectory(sealed)
