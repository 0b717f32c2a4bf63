# Each test is a user's project, built in a temporary folder outside the checkout.

# Only so that clang-tidy and editors know how these files are compiled.
add_library(install_sources OBJECT EXCLUDE_FROM_ALL
  consumer/database.cc consumer/library.cc declarations.cc)
target_link_libraries(install_sources PRIVATE aleph::rocksdb)
set_target_properties(install_sources PROPERTIES UNITY_BUILD OFF)

set(cases core_only fetch_content in_tree_sources package pkg_config)
if(TARGET db_bench_ext)
  list(APPEND cases programs)
endif()
# dpkg can name the dependency only on a RocksDB that it installed.
find_program(ALEPH_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(ALEPH_DPKG_SHLIBDEPS AND ALEPH_ROCKSDB_INCLUDE_DIR STREQUAL /usr/include)
  list(APPEND cases deb)
endif()

cmake_path(GET ALEPH_ROCKSDB_INCLUDE_DIR PARENT_PATH rocksdb_prefix)
foreach(case IN LISTS cases)
  add_test(NAME Install.${case} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh
    ${case} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${rocksdb_prefix})
  set_tests_properties(Install.${case} PROPERTIES LABELS install/ TIMEOUT 900
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endforeach()
# These write the build folder's install manifest.
list(REMOVE_ITEM cases core_only fetch_content in_tree_sources)
list(TRANSFORM cases PREPEND Install.)
set_tests_properties(${cases} PROPERTIES RESOURCE_LOCK install_manifest)
