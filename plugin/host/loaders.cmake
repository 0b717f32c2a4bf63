# The two loaders and the backend that they open: see backend.h. None of the
# three links RocksDB. plugin/CMakeLists.txt includes this file, so that they are
# built in the same folder as the other libraries.

aleph_add_objects(aleph_backend_objects host/backend/*.cc)
# This code runs only when a database is opened, so it is compiled for a quick build.
target_compile_options(aleph_backend_objects PRIVATE -O1)
add_library(aleph_backend MODULE $<TARGET_OBJECTS:aleph_backend_objects>)
# compat/optional_reader.h says why this one class may be missing.
aleph_embed_plugin(aleph_backend _Z*7rocksdb13SstFileReader* host/backend/exports.map)

foreach(folder loader preload registering)
  aleph_add_objects(aleph_${folder}_objects host/${folder}/*.cc)
  # Without optimisation, even std::string::c_str() would call the C++ library.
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
    # A function that replaces one of RocksDB's finds its symbol's name from its
    # own address, so that address must be the one in this library.
    LINKER:-Bsymbolic-functions)
endforeach()
# A project that embeds aleph's sources may link this target by its name.
aleph_provide_api(rocksdb_aleph)
