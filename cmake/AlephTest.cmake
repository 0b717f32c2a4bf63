include(GoogleTest)

# aleph_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [OPTIMIZE])
#
# Adds a GoogleTest executable, and a CTest test for each of its cases, labelled
# <folder of tests>/<name> for `ctest -L`.
#
# Compiling tests takes longer than running them, so the sources form one
# translation unit (file-local names must be unique within it), built at -O0,
# or at -O1 with OPTIMIZE. The libraries under test keep their own level.
function(aleph_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg OPTIMIZE "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE $<IF:$<BOOL:${arg_OPTIMIZE}>,-O1,-O0>)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main Threads::Threads)

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX REPLACE "/.*" "" folder ${folder})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 600 LABELS ${folder}/${name})
endfunction()
