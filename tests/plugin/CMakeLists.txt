# Programs and libraries that plugin_test runs in other processes.
add_library(plugin_host_object OBJECT programs/host.cc)
target_include_directories(plugin_host_object PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(plugin_host_object PUBLIC aleph_rocksdb ${CMAKE_DL_LIBS})
target_compile_options(plugin_host_object PRIVATE -O0)

add_executable(plugin_host)
target_link_libraries(plugin_host PRIVATE plugin_host_object)
add_executable(plugin_linked_host)
target_link_libraries(plugin_linked_host PRIVATE plugin_host_object aleph::rocksdb)

add_library(plugin_other_release MODULE programs/other_release.cc)
target_link_libraries(plugin_other_release PRIVATE aleph_rocksdb)

add_executable(plugin_c_example programs/example.c)
target_link_libraries(plugin_c_example PRIVATE aleph::rocksdb)

# The library to preload or open: the loader, if it is built.
set(shared_library aleph_plugin)
if(ALEPH_BUILD_LOADERS)
  set(shared_library rocksdb_aleph)
endif()

file(GLOB sources CONFIGURE_DEPENDS *_test.cc support/*.cc)
aleph_add_test(plugin_test SOURCES ${sources} LIBRARIES aleph::rocksdb_static)
add_dependencies(plugin_test
  plugin_c_example plugin_host plugin_linked_host plugin_other_release ${shared_library})
cmake_path(GET ALEPH_ROCKSDB_INCLUDE_DIR PARENT_PATH rocksdb_prefix)
target_compile_definitions(plugin_test PRIVATE
  ALEPH_C_EXAMPLE="$<TARGET_FILE:plugin_c_example>"
  ALEPH_GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden"
  ALEPH_HOST="$<TARGET_FILE:plugin_host>"
  ALEPH_LINKED_HOST="$<TARGET_FILE:plugin_linked_host>"
  ALEPH_OTHER_RELEASE="$<TARGET_FILE:plugin_other_release>"
  ALEPH_SANITIZED=$<BOOL:$<1:${ALEPH_SANITIZE}>>
  ALEPH_SHARED_LIBRARY="$<TARGET_FILE:${shared_library}>"
  ALEPH_TOOLS_DIR="${rocksdb_prefix}/bin")

add_subdirectory(levels)
add_subdirectory(memtable)
add_subdirectory(scan)

add_test(NAME Configure.RefusesUnsupportedReleases
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
    -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/unsupported
    -P ${CMAKE_CURRENT_SOURCE_DIR}/unsupported_release.cmake)
set_tests_properties(Configure.RefusesUnsupportedReleases PROPERTIES
  LABELS plugin/configure)

# Cargo builds this file for the Rust crate. Here it gets the compiler's warnings and clang-tidy's.
add_library(rust_bridge OBJECT ${PROJECT_SOURCE_DIR}/plugin/rust/bridge.cc)
target_compile_options(rust_bridge PRIVATE -O0)
target_link_libraries(rust_bridge PRIVATE aleph::rocksdb_static)
