# RocksDB's CMake build enters plugin/aleph before its own targets exist, and
# then compiles the plugin's sources as its own. aleph.mk lists them.

option(ALEPH_WITH_LIBRARY "Put aleph::Filter, which the plugin does not use, into RocksDB" ON)
set(lists aleph_SOURCES)
if(ALEPH_WITH_LIBRARY)
  list(APPEND lists aleph_library)
endif()
set(sources)
foreach(name IN LISTS lists)
  file(STRINGS ${CMAKE_CURRENT_SOURCE_DIR}/aleph.mk line REGEX "^${name} = ")
  string(REGEX MATCHALL "[^ ]+\\.cc" files "${line}")
  list(APPEND sources ${files})
endforeach()
set(aleph_SOURCES ${sources} PARENT_SCOPE)

set(flags -DALEPH_IN_TREE)
foreach(folder . core/include plugin/include)
  string(APPEND flags " -I\"${CMAKE_CURRENT_SOURCE_DIR}/${folder}\"")
endforeach()
set(aleph_COMPILE_FLAGS "${flags}" PARENT_SCOPE)
