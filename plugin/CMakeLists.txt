include(AlephRocksDB)
if(NOT ALEPH_ROCKSDB_FOUND)
  aleph_skip("the plugin" "RocksDB was not found (Debian: librocksdb-dev)")
  return()
endif()

# aleph_add_objects(<name> <glob>...): sources compiled against RocksDB's headers.
function(aleph_add_objects name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PRIVATE include)
  target_link_libraries(${name} PRIVATE aleph_core aleph_rocksdb)
  set_target_properties(${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

aleph_add_objects(aleph_plugin_objects *.cc compat/*.cc memtable/*.cc options/*.cc policy/*.cc)
# The backend compiles these for itself: see compat/optional_reader.h.
aleph_add_objects(aleph_inspect_objects inspect/*.cc)
add_library(rocksdb_aleph_static STATIC
  $<TARGET_OBJECTS:aleph_inspect_objects> $<TARGET_OBJECTS:aleph_plugin_objects>)

# The shared libraries, which host/backend.h draws. None of them links RocksDB.
aleph_add_objects(aleph_backend_objects host/backend/*.cc inspect/*.cc)
target_compile_definitions(aleph_backend_objects PRIVATE ALEPH_BACKEND)
add_library(aleph_backend MODULE
  $<TARGET_OBJECTS:aleph_backend_objects> $<TARGET_OBJECTS:aleph_plugin_objects>)
target_link_libraries(aleph_backend PRIVATE aleph_core)
# RocksDB's registry keeps pointers into it, so it is never unloaded.
target_link_options(aleph_backend PRIVATE LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/host/backend/exports.map)

foreach(folder loader preload registering)
  aleph_add_objects(aleph_${folder}_objects host/${folder}/*.cc)
  # Unoptimised, even std::string::c_str() would call the C++ library.
  target_compile_options(aleph_${folder}_objects PRIVATE
    -O2 -fno-exceptions -fno-rtti -fno-sanitize=all)
endforeach()
file(REAL_PATH "${ALEPH_ROCKSDB_LIBRARY}" built_rocksdb)
target_compile_definitions(aleph_registering_objects PRIVATE
  ALEPH_BUILT_ROCKSDB="${built_rocksdb}")
add_library(rocksdb_aleph SHARED $<TARGET_OBJECTS:aleph_registering_objects>)
add_library(aleph_preload MODULE $<TARGET_OBJECTS:aleph_preload_objects>)
foreach(loader rocksdb_aleph aleph_preload)
  target_sources(${loader} PRIVATE $<TARGET_OBJECTS:aleph_loader_objects>)
  add_dependencies(${loader} aleph_backend)
  # Linked as C, so that any use of the C++ library is an error.
  set_target_properties(${loader} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${loader} PRIVATE ${CMAKE_DL_LIBS} m -pthread)
  target_link_options(${loader} PRIVATE -fno-sanitize=all
    LINKER:--as-needed LINKER:--no-undefined LINKER:-z,nodelete
    # A function that stands in front of RocksDB's learns its symbol from its own address.
    LINKER:-Bsymbolic-functions)
endforeach()

add_library(aleph::rocksdb_static ALIAS rocksdb_aleph_static)
add_library(aleph::rocksdb ALIAS rocksdb_aleph)
set_target_properties(rocksdb_aleph_static PROPERTIES
  OUTPUT_NAME rocksdb_aleph EXPORT_NAME rocksdb_static)
set_target_properties(rocksdb_aleph PROPERTIES EXPORT_NAME rocksdb)
foreach(library rocksdb_aleph rocksdb_aleph_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${library} INTERFACE aleph_core aleph_rocksdb)
endforeach()
# A program that uses only option strings refers to none of its symbols.
target_link_options(rocksdb_aleph INTERFACE LINKER:--no-as-needed)
