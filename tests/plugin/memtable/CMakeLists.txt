aleph_add_test(memtable_test
  SOURCES
    any_read_test.cc
    asked_seeks_test.cc
    bypass_test.cc
    entries_test.cc
    faults_test.cc
    forwarding_test.cc
    seek_model_test.cc
    seek_test.cc
    twins.cc
    usage_test.cc
    ../support/database.cc
    ../support/model.cc
    ../support/observers.cc
  LIBRARIES aleph::rocksdb_static)

aleph_add_test(database_race_test
  SOURCES database_race_test.cc ../support/database.cc
  LIBRARIES aleph::rocksdb_static)

aleph_add_test(wrapper_race_test
  SOURCES wrapper_race_test.cc
  LIBRARIES aleph::rocksdb_static)
