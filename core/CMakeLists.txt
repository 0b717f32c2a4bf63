find_path(ALEPH_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT ALEPH_XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "aleph needs xxhash.h from xxHash 0.8 or later (Debian: libxxhash-dev)")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(aleph_core STATIC ${sources})
add_library(aleph::core ALIAS aleph_core)
set_target_properties(aleph_core PROPERTIES EXPORT_NAME core UNITY_BUILD_MODE GROUP)
# In a unity build too, the plugin can be linked without the code of aleph::Filter.
file(GLOB library_sources library/*.cc)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP blocks)
set_source_files_properties(${library_sources} PROPERTIES UNITY_GROUP library)
target_compile_features(aleph_core PUBLIC cxx_std_17)
# Without this, position-independent code may not inline its own functions.
target_compile_options(aleph_core PRIVATE -fno-semantic-interposition)
target_include_directories(aleph_core PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(aleph_core SYSTEM PUBLIC
  $<BUILD_INTERFACE:${ALEPH_XXHASH_INCLUDE_DIR}>)
