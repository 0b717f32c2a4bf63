if(NOT TARGET aleph_measure)
  return()
endif()
find_package(CLI11 QUIET)
find_package(jsoncpp QUIET)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp)
find_package(Snappy QUIET)
if(NOT CLI11_FOUND OR NOT jsoncpp_FOUND OR NOT MUSTACHE_INCLUDE_DIR OR NOT Snappy_FOUND)
  aleph_skip(db_bench_ext "it needs CLI11, JsonCpp, Kainjow's Mustache and Snappy \
(Debian: libcli11-dev libjsoncpp-dev libkainjow-mustache-dev libsnappy-dev)")
  return()
endif()

# All of db_bench_ext but main(), so that tests can link it. Each folder includes only from
# those after it: catalog, check, advice, scenarios, tree, driver, data, report, cli, base.
file(GLOB sources CONFIGURE_DEPENDS catalog.cc */*.cc)
add_library(aleph_compare STATIC ${sources})
target_include_directories(aleph_compare SYSTEM PRIVATE
  ${MUSTACHE_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(aleph_compare PUBLIC aleph_measure aleph_plot aleph_tree jsoncpp_lib
  PRIVATE CLI11::CLI11 Snappy::snappy)

# Little optimisation keeps the build quick. The work that is timed runs in RocksDB, the plugin
# and benchmarks/support, which are optimised. Two files use large header-only libraries, and are
# compiled separately with none.
set_target_properties(aleph_compare PROPERTIES UNITY_BUILD ON)
target_compile_options(aleph_compare PRIVATE -Og)
set_source_files_properties(cli/flags.cc report/page.cc PROPERTIES COMPILE_OPTIONS -O0)

file(READ report/page.mustache page)
file(CONFIGURE OUTPUT page.mustache.inc CONTENT "R\"page(@page@)page\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.mustache)

# The program finds the libraries that it preloads by paths relative to itself.
get_target_property(plugin_dir rocksdb_aleph BINARY_DIR)
file(RELATIVE_PATH built_dir ${CMAKE_CURRENT_BINARY_DIR} ${plugin_dir})
file(RELATIVE_PATH installed_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(aleph_compare PRIVATE
  ALEPH_VERSION="${PROJECT_VERSION}"
  ALEPH_BUILT_PLUGIN_DIR="${built_dir}"
  ALEPH_INSTALLED_PLUGIN_DIR="${installed_dir}")

add_executable(db_bench_ext main.cc)
target_compile_options(db_bench_ext PRIVATE -Og)
target_link_libraries(db_bench_ext PRIVATE aleph_compare)
add_dependencies(db_bench_ext rocksdb_aleph aleph_preload)
