# Hosts that hosts_test runs. "own" is the RocksDB that aleph is built for, and
# "other" a real second release.
set(ALEPH_OTHER_ROCKSDB "" CACHE PATH
  "The prefix of a second release of RocksDB, in which aleph must decline")

# add_host(<name> <source> <library>...); a name that ends in .so is a module.
function(add_host name source)
  set(target host_${name})
  if(name MATCHES "\\.so$")
    add_library(${target} MODULE ${source})
    set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "")
  else()
    add_executable(${target} ${source})
  endif()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${ALEPH_ROCKSDB_INCLUDE_DIR})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE ${ARGN} ${CMAKE_DL_LIBS})
  add_dependencies(hosts_test ${target})
endfunction()

# Sets <result> to the static RocksDB beside <shared>, with the libraries that
# it needs, or to nothing.
function(find_static result shared)
  set(${result} "" PARENT_SCOPE)
  cmake_path(REPLACE_FILENAME shared librocksdb.a OUTPUT_VARIABLE archive)
  if(EXISTS ${archive})
    execute_process(COMMAND ldd ${shared} OUTPUT_VARIABLE needed)
    string(REGEX MATCHALL "=> /[^ ]+" needed "${needed}")
    list(TRANSFORM needed REPLACE "^=> " "")
    set(${result} ${archive} ${needed} PARENT_SCOPE)
  endif()
endfunction()

# Sets <result> to what a host links to use the shared RocksDB <shared>. In a C
# program, a RocksDB that depends on jemalloc would take operator new from jemalloc
# and malloc_usable_size() from the C library, and crash with or without aleph.
# Linking the C++ library first makes both come from the C library's allocator.
function(find_shared result shared)
  execute_process(COMMAND ldd ${shared} OUTPUT_VARIABLE needed)
  if(needed MATCHES libjemalloc AND needed MATCHES "=> (/[^ ]+/libstdc[^ ]+)")
    set(first -Wl,--no-as-needed ${CMAKE_MATCH_1})
  endif()
  set(${result} ${first} ${shared} PARENT_SCOPE)
endfunction()

# c_host.c, joined to the RocksDB of the library <shared> in every way.
function(add_c_hosts prefix shared)
  find_shared(libraries ${shared})
  add_host(${prefix}_shared programs/c_host.c ${libraries})
  add_host(${prefix}_module.so programs/c_host.c ${libraries})
  find_static(static ${shared})
  if(static)
    add_host(${prefix}_static programs/c_host.c ${static})
    add_host(${prefix}_exported programs/c_host.c ${static} -rdynamic)
  endif()
endfunction()

aleph_add_test(hosts_test
  SOURCES declining_test.cc inspect_test.cc linked_test.cc own_settings_test.cc
    preload_test.cc survival_test.cc ../plugin/support/database.cc
  LIBRARIES aleph::rocksdb_static GTest::gmock)
add_dependencies(hosts_test aleph_preload plugin_other_release rocksdb_aleph)

add_host(every_open programs/every_open.cc aleph_rocksdb)
add_host(own_settings programs/own_settings.cc aleph_rocksdb)
add_host(inspect programs/inspect.c aleph::rocksdb)
add_host(late_host programs/late_host.c)
add_host(no_rocksdb programs/c_host.c)
target_compile_definitions(host_no_rocksdb PRIVATE NO_ROCKSDB)
add_c_hosts(own ${ALEPH_ROCKSDB_LIBRARY})
find_shared(own_shared ${ALEPH_ROCKSDB_LIBRARY})
add_host(own_allocator.so "programs/c_host.c;programs/private_new.cc" ${own_shared})

# writer.cc from each compiler, whichever one builds the rest.
add_library(writer_source OBJECT EXCLUDE_FROM_ALL programs/writer.cc)  # For clang-tidy.
target_link_libraries(writer_source PRIVATE aleph_rocksdb)
foreach(compiler g++ clang++)
  find_program(${compiler}_path ${compiler} NO_CACHE)
  if(NOT ${compiler}_path)
    aleph_skip("a test of the preload" "${compiler} was not found")
    continue()
  endif()
  add_custom_command(OUTPUT writer_${compiler}.o DEPENDS programs/writer.cc
    COMMAND ${${compiler}_path} -std=c++20 -fPIC -I${ALEPH_ROCKSDB_INCLUDE_DIR}
      -c ${CMAKE_CURRENT_SOURCE_DIR}/programs/writer.cc -o writer_${compiler}.o)
  add_host(writer_${compiler} ${CMAKE_CURRENT_BINARY_DIR}/writer_${compiler}.o aleph_rocksdb)
  set_target_properties(host_writer_${compiler} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()

add_library(cpp_host_object OBJECT programs/cpp_host.cc)
target_compile_options(cpp_host_object PRIVATE -O0)
target_link_libraries(cpp_host_object PRIVATE aleph::rocksdb)
add_host(cpp_shared $<TARGET_OBJECTS:cpp_host_object> aleph::rocksdb)
add_host(cpp_archive $<TARGET_OBJECTS:cpp_host_object> aleph::rocksdb_static)
# As a program that was built against release 1.0 or 1.1 is linked.
add_host(cpp_loader $<TARGET_OBJECTS:cpp_host_object> rocksdb_aleph)
add_host(c_linked programs/c_host.c ${own_shared} aleph::rocksdb)
add_host(other_aleph.so programs/other_aleph.cc aleph_rocksdb)

# The loader is named by its file, since its target would add the shared RocksDB.
set(loader $<TARGET_FILE:rocksdb_aleph> -Wl,-rpath,$<TARGET_FILE_DIR:rocksdb_aleph>)
add_host(aleph_alone programs/aleph_alone.cc ${loader} -Wl,--as-needed aleph_rocksdb)
target_include_directories(host_aleph_alone PRIVATE
  $<TARGET_PROPERTY:rocksdb_aleph,INTERFACE_INCLUDE_DIRECTORIES>)

find_static(own_static ${ALEPH_ROCKSDB_LIBRARY})
if(own_static)
  add_host(cpp_static $<TARGET_OBJECTS:cpp_host_object> ${loader} ${own_static})
  add_host(cpp_hidden programs/cpp_host.cc ${loader} ${own_static} -Wl,--exclude-libs,ALL)
  target_compile_definitions(host_cpp_hidden PRIVATE ONLY_CURRENT)
  target_compile_features(host_cpp_hidden PRIVATE
    $<TARGET_PROPERTY:aleph_rocksdb,INTERFACE_COMPILE_FEATURES>)
  target_include_directories(host_cpp_hidden PRIVATE
    $<TARGET_PROPERTY:rocksdb_aleph,INTERFACE_INCLUDE_DIRECTORIES>)
  add_host(example_static ../plugin/programs/example.c ${loader} ${own_static})
  target_include_directories(host_example_static PRIVATE ${PROJECT_SOURCE_DIR}/plugin/include)
endif()

if(ALEPH_OTHER_ROCKSDB)
  find_library(other librocksdb.so PATHS ${ALEPH_OTHER_ROCKSDB}
    PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib NO_DEFAULT_PATH NO_CACHE REQUIRED)
  add_c_hosts(other ${other})
  aleph_read_rocksdb_version(ALEPH_OTHER_RELEASE
    ${ALEPH_OTHER_ROCKSDB}/include/rocksdb/version.h)
endif()

cmake_path(GET ALEPH_ROCKSDB_INCLUDE_DIR PARENT_PATH rocksdb_prefix)
target_compile_definitions(hosts_test PRIVATE
  ALEPH_CLAIM_OTHER_RELEASE="$<TARGET_FILE:plugin_other_release>"
  ALEPH_GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden"
  ALEPH_HAS_OTHER=$<BOOL:${ALEPH_OTHER_ROCKSDB}>
  ALEPH_HAS_OWN_STATIC=$<TARGET_EXISTS:host_own_static>
  ALEPH_LIBRARY_DIR="$<TARGET_FILE_DIR:rocksdb_aleph>"
  ALEPH_OTHER_LIBRARY="${other}"
  ALEPH_OTHER_RELEASE="${ALEPH_OTHER_RELEASE}"
  ALEPH_PROGRAM_DIR="${CMAKE_CURRENT_BINARY_DIR}"
  ALEPH_SANITIZED=$<BOOL:$<1:${ALEPH_SANITIZE}>>
  ALEPH_TOOLS_DIR="${rocksdb_prefix}/bin")

if(TARGET db_bench_ext AND EXISTS ${rocksdb_prefix}/bin/ldb AND NOT ALEPH_SANITIZE)
  add_test(NAME Docs.SwitchingRunsAsWritten
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.sh
      ${PROJECT_SOURCE_DIR}/docs/switching.md ${PROJECT_BINARY_DIR} ${rocksdb_prefix}/bin)
  set_tests_properties(Docs.SwitchingRunsAsWritten PROPERTIES LABELS hosts/docs)
  add_custom_target(docs_programs ALL DEPENDS db_bench_ext)
endif()

add_test(NAME BuildForHost.TellsEachKindOfHost
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/build_for_host_test.sh ${PROJECT_SOURCE_DIR}
    ${CMAKE_CURRENT_BINARY_DIR} ${ALEPH_ROCKSDB_LIBRARY} ${ALEPH_ROCKSDB_VERSION})
set_tests_properties(BuildForHost.TellsEachKindOfHost PROPERTIES LABELS hosts/script)

# Only so that clang-tidy and editors know how this file is compiled.
add_library(script_probe OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/plugin/host/probe.c)
