# What `cmake --install` and CPack deliver. A part that was skipped is left out.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/aleph)
set(generated ${PROJECT_BINARY_DIR}/package)

# The pkg-config files name their folders relative to themselves, so that an
# installation can be moved.
function(aleph_install_pkg_config name)
  foreach(dir LIBDIR INCLUDEDIR)
    file(RELATIVE_PATH relative_${dir}
      ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_${dir}})
  endforeach()
  configure_file(cmake/${name}.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS aleph_core EXPORT aleph INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core/include/ TYPE INCLUDE)
aleph_install_pkg_config(aleph-core)

if(TARGET aleph_preload)
  install(TARGETS aleph_backend aleph_preload rocksdb_aleph DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

if(TARGET aleph_plugin)
  install(TARGETS aleph_plugin rocksdb_aleph_static EXPORT aleph)
  install(DIRECTORY plugin/include/ TYPE INCLUDE)
  foreach(name COMPILE_FEATURES INCLUDE_DIRECTORIES LINK_LIBRARIES)
    get_property(rocksdb_${name} TARGET aleph_rocksdb PROPERTY INTERFACE_${name})
  endforeach()
  list(JOIN rocksdb_LINK_LIBRARIES " " rocksdb_libraries)
  # Without a run path, a program would start with the system's RocksDB or fail to start.
  cmake_path(GET ALEPH_ROCKSDB_LIBRARY PARENT_PATH rocksdb_folder)
  if(NOT rocksdb_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    string(APPEND rocksdb_libraries " -Wl,-rpath,${rocksdb_folder}")
  endif()
  aleph_install_pkg_config(aleph)
endif()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(program db_bench_ext aleph_micro aleph_study)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES
      INSTALL_RPATH $ORIGIN/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program})
  endif()
endforeach()

install(EXPORT aleph NAMESPACE aleph:: FILE alephTargets.cmake DESTINATION ${package_dir})
configure_file(cmake/alephConfig.cmake.in ${generated}/alephConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/alephConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/alephConfig.cmake ${generated}/alephConfigVersion.cmake
  DESTINATION ${package_dir})
install(FILES COPYING LICENSE.Apache TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The aleph project" CACHE STRING "The .deb's maintainer")
  set(CPACK_PACKAGE_DESCRIPTION
    "The Aleph Filter as a C++ library and a RocksDB plugin, with its benchmarks.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION database)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  if(TARGET aleph_plugin)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS rocksdb-tools)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "librocksdb-dev, gnuplot-nox")
  endif()
  include(CPack)
endif()
