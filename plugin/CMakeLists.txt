# The plugin, as the two libraries that a program can link: aleph::rocksdb, which
# is libaleph_plugin.so, and aleph::rocksdb_static, which is librocksdb_aleph.a.

include(AlephRocksDB)
if(NOT ALEPH_ROCKSDB_FOUND)
  aleph_skip("the plugin" "RocksDB was not found (Debian: librocksdb-dev)")
  return()
endif()

set(plugin_include_dir ${CMAKE_CURRENT_SOURCE_DIR}/include)

# aleph_add_objects(<name> <glob>...): sources compiled against RocksDB's headers.
function(aleph_add_objects name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PRIVATE ${plugin_include_dir})
  target_link_libraries(${name} PRIVATE aleph_core aleph_rocksdb)
  set_target_properties(${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# aleph_provide_api(<library>): a program that links <library> gets aleph's
# headers, the core library and RocksDB.
function(aleph_provide_api library)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${plugin_include_dir}>)
  target_link_libraries(${library} INTERFACE aleph_core aleph_rocksdb)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    # A program that names aleph only in option strings uses none of the
    # library's symbols, and the linker would otherwise drop it.
    target_link_options(${library} INTERFACE LINKER:--no-as-needed)
  endif()
endfunction()

# aleph_embed_plugin(<library> <pattern> <version script>)
#
# Links all of the plugin's code into the shared <library>. Its references to
# symbols that match <pattern> are made weak, so that the library still loads
# into a process that lacks them.
function(aleph_embed_plugin library pattern version_script)
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/${library}_code.a)
  add_custom_command(OUTPUT ${archive} DEPENDS rocksdb_aleph_static VERBATIM
    COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=${pattern}
      $<TARGET_FILE:rocksdb_aleph_static> ${archive})
  target_sources(${library} PRIVATE ${archive})
  target_link_libraries(${library} PRIVATE
    -Wl,--whole-archive ${archive} -Wl,--no-whole-archive aleph_core)
  target_link_options(${library} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${version_script}
    # RocksDB's registry keeps pointers into the library, so it is never unloaded.
    LINKER:-z,nodelete)
endfunction()

aleph_add_objects(aleph_plugin_objects
  *.cc compat/*.cc inspect/*.cc listener/*.cc memtable/*.cc options/*.cc policy/*.cc scan/*.cc)
# objcopy cannot change the symbols of objects made for link-time optimisation.
target_compile_options(aleph_plugin_objects PRIVATE -fno-lto)
add_library(rocksdb_aleph_static STATIC $<TARGET_OBJECTS:aleph_plugin_objects>)
add_library(aleph::rocksdb_static ALIAS rocksdb_aleph_static)
set_target_properties(rocksdb_aleph_static PROPERTIES
  OUTPUT_NAME rocksdb_aleph EXPORT_NAME rocksdb_static)
aleph_provide_api(rocksdb_aleph_static)

aleph_add_objects(aleph_shared_objects shared/*.cc)
add_library(aleph_plugin SHARED $<TARGET_OBJECTS:aleph_shared_objects>)
add_library(aleph::rocksdb ALIAS aleph_plugin)
set_target_properties(aleph_plugin PROPERTIES
  EXPORT_NAME rocksdb SOVERSION 1 INSTALL_RPATH_USE_LINK_PATH ON)
aleph_provide_api(aleph_plugin)
# RocksDB's CMake build gives all minor releases of a major one the same soname,
# so an upgrade can take away a function that the plugin names. With weak
# references the program still starts, and aleph declines.
aleph_embed_plugin(aleph_plugin _Z*7rocksdb* shared/exports.map)
target_link_libraries(aleph_plugin PRIVATE aleph_rocksdb)
target_link_options(aleph_plugin PRIVATE
  # Weak references alone would not keep the dependency on RocksDB.
  LINKER:--no-as-needed
  LINKER:--exclude-libs,$<TARGET_FILE_NAME:aleph_core>
  # Its own calls stay in this library when librocksdb_aleph.so, which has the
  # same functions, is preloaded.
  LINKER:-Bsymbolic-functions)

if(ALEPH_BUILD_LOADERS)
  include(host/loaders.cmake)
endif()
