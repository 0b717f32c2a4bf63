# Finds the shared RocksDB library, on the system or under CMAKE_PREFIX_PATH.
# RocksDB's own package file is not used, because it demands the development
# files of every compression library.
#
# With ALEPH_ROCKSDB_SOURCE_DIR, the headers are those of that source tree, the
# uninstalled ones included, and any release is accepted if aleph compiles against it.
#
# Sets ALEPH_ROCKSDB_FOUND, and when that is true:
#   ALEPH_ROCKSDB_VERSION, ALEPH_ROCKSDB_LIBRARY, ALEPH_ROCKSDB_INCLUDE_DIR
#   aleph_rocksdb   a target: RocksDB with its C++ standard

include(CheckCXXSourceCompiles)
include(CMakePushCheckState)

# The releases whose uninstalled interfaces plugin/compat declares.
set(ALEPH_ROCKSDB_OLDEST 7.8)
set(ALEPH_ROCKSDB_NEWEST 11.8)

function(aleph_read_rocksdb_version result header)
  file(READ "${header}" text)
  set(parts)
  foreach(part MAJOR MINOR PATCH)
    if(NOT text MATCHES "#define ROCKSDB_${part} +([0-9]+)")
      message(FATAL_ERROR "${header} does not define ROCKSDB_${part}.")
    endif()
    list(APPEND parts ${CMAKE_MATCH_1})
  endforeach()
  list(JOIN parts . version)
  set(${result} ${version} CACHE INTERNAL "")
endfunction()

function(aleph_require_supported_rocksdb version)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" release ${version})
  if(release VERSION_LESS ALEPH_ROCKSDB_OLDEST
     OR release VERSION_GREATER ALEPH_ROCKSDB_NEWEST)
    message(FATAL_ERROR
      "RocksDB ${version} in ${ALEPH_ROCKSDB_INCLUDE_DIR} is not supported: "
      "aleph supports ${ALEPH_ROCKSDB_OLDEST} to ${ALEPH_ROCKSDB_NEWEST}. "
      "Choose another with -DCMAKE_PREFIX_PATH=<prefix> in a fresh build "
      "folder, or name this one's source tree with -DALEPH_ROCKSDB_SOURCE_DIR.")
  endif()
endfunction()

# Marks the targets under <folder> as this project's own.
function(aleph_mark_own_targets folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY ALEPH_OWN ON)
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(each IN LISTS folders)
    aleph_mark_own_targets("${each}")
  endforeach()
endfunction()

function(aleph_add_rocksdb_target)
  set(standard 17)
  if(ALEPH_ROCKSDB_VERSION VERSION_GREATER_EQUAL 10.7)
    set(standard 20)
  endif()

  # An installation such as conda's has its own, newer C++ library, which its RocksDB needs.
  set(libraries "${ALEPH_ROCKSDB_LIBRARY}")
  cmake_path(GET ALEPH_ROCKSDB_LIBRARY PARENT_PATH folder)
  if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES
     AND EXISTS "${folder}/libstdc++.so.6")
    list(APPEND libraries "${folder}/libstdc++.so.6")
  endif()

  # A class with RTTI cannot derive from one that was compiled without it.
  cmake_push_check_state(RESET)
  set(CMAKE_CXX_STANDARD ${standard})
  set(CMAKE_REQUIRED_INCLUDES "${ALEPH_ROCKSDB_INCLUDE_DIR}")
  set(CMAKE_REQUIRED_LIBRARIES ${libraries})
  # A host's library may expect its program to define some symbols, as a Node module does.
  set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:--allow-shlib-undefined)
  check_cxx_source_compiles([[
    #include <rocksdb/customizable.h>
    #include <typeinfo>
    int main() { return *typeid(ROCKSDB_NAMESPACE::Configurable).name(); }
  ]] ALEPH_ROCKSDB_HAS_RTTI)
  cmake_pop_check_state()

  add_library(aleph_rocksdb INTERFACE IMPORTED GLOBAL)
  target_include_directories(aleph_rocksdb SYSTEM INTERFACE
    "${ALEPH_ROCKSDB_INCLUDE_DIR}")
  target_link_libraries(aleph_rocksdb INTERFACE ${libraries})
  target_compile_features(aleph_rocksdb INTERFACE cxx_std_${standard})

  # The options below apply only to this project's targets, not to a user's programs.
  cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}"
    CALL aleph_mark_own_targets "${PROJECT_SOURCE_DIR}")
  set(own "$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:$<TARGET_PROPERTY:ALEPH_OWN>>>")
  if(NOT ALEPH_ROCKSDB_HAS_RTTI)
    target_compile_options(aleph_rocksdb INTERFACE $<${own}:-fno-rtti>)
  endif()
  if(ALEPH_ROCKSDB_SOURCE_DIR)
    # Without NPERF_CONTEXT, the headers' inline code would use counters that a host may lack.
    foreach(option -DALEPH_IN_TREE -DROCKSDB_PLATFORM_POSIX -DOS_LINUX -DNPERF_CONTEXT
        "-isystem${ALEPH_ROCKSDB_SOURCE_DIR}")
      target_compile_options(aleph_rocksdb INTERFACE "$<${own}:${option}>")
    endforeach()
  endif()
endfunction()

set(ALEPH_ROCKSDB_FOUND FALSE)
set(ALEPH_ROCKSDB_SOURCE_DIR "" CACHE PATH "RocksDB's source tree, for its real headers")
if(ALEPH_ROCKSDB_SOURCE_DIR)
  set(ALEPH_ROCKSDB_INCLUDE_DIR "${ALEPH_ROCKSDB_SOURCE_DIR}/include" CACHE PATH "" FORCE)
endif()
find_path(ALEPH_ROCKSDB_INCLUDE_DIR rocksdb/version.h)
if(NOT ALEPH_ROCKSDB_INCLUDE_DIR)
  return()
endif()

aleph_read_rocksdb_version(ALEPH_ROCKSDB_VERSION
  "${ALEPH_ROCKSDB_INCLUDE_DIR}/rocksdb/version.h")
if(NOT ALEPH_ROCKSDB_SOURCE_DIR)
  aleph_require_supported_rocksdb(${ALEPH_ROCKSDB_VERSION})
endif()

# The library must be in the same installation as the headers, and must be shared.
# A static RocksDB inside the plugin would have its own object registry, which the
# program's RocksDB would never read.
cmake_path(GET ALEPH_ROCKSDB_INCLUDE_DIR PARENT_PATH aleph_rocksdb_prefix)
find_library(ALEPH_ROCKSDB_LIBRARY librocksdb.so NO_DEFAULT_PATH
  PATHS "${aleph_rocksdb_prefix}"
  PATH_SUFFIXES "lib/${CMAKE_LIBRARY_ARCHITECTURE}" lib lib64 "")
if(NOT ALEPH_ROCKSDB_LIBRARY)
  message(FATAL_ERROR
    "${aleph_rocksdb_prefix} has RocksDB's headers but no librocksdb.so. Name "
    "it with -DALEPH_ROCKSDB_LIBRARY=<file>; for a static RocksDB, build aleph "
    "inside RocksDB's source tree.")
endif()

if(NOT TARGET aleph_rocksdb)
  aleph_add_rocksdb_target()
endif()
set(ALEPH_ROCKSDB_FOUND TRUE)
message(STATUS "RocksDB ${ALEPH_ROCKSDB_VERSION}: ${ALEPH_ROCKSDB_LIBRARY}")
