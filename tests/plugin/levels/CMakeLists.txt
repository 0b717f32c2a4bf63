# A library of its own, because it needs optimising and the tests do not.
add_library(filter_meter STATIC filter_meter.cc)
target_compile_options(filter_meter PRIVATE -O1)
target_link_libraries(filter_meter PUBLIC aleph_tree)

aleph_add_test(levels_test
  SOURCES
    families_test.cc
    histories.cc
    histories_test.cc
    listener_test.cc
    meter_test.cc
    promises_test.cc
    scale_test.cc
    ../support/database.cc
    ../support/observers.cc
  LIBRARIES filter_meter)

aleph_add_test(policy_race_test
  SOURCES policy_race_test.cc
  LIBRARIES aleph::rocksdb_static)
