# For db_bench_ext, and for the plugin's tests.
add_library(aleph_tree STATIC EXCLUDE_FROM_ALL scan_workloads.cc scans.cc tree.cc)
target_compile_options(aleph_tree PRIVATE -O1)
target_link_libraries(aleph_tree PUBLIC aleph::rocksdb_static)

add_executable(aleph_many_files EXCLUDE_FROM_ALL many_files.cc)
target_compile_options(aleph_many_files PRIVATE -O1)
target_link_libraries(aleph_many_files PRIVATE aleph_tree)
