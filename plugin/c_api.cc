// The functions of <aleph/c.h>, and the C function of <aleph/inspect.h>.

#include <rocksdb/convenience.h>

#include <cstring>
#include <memory>
#include <vector>

#include "aleph/c.h"
#include "aleph/inspect.h"
#include "aleph/rocksdb.h"
#include "aleph/scan.h"
#include "plugin/c_errors.h"
#include "plugin/compat/c_handles.h"
#include "plugin/inspect/c_inspection.h"
#include "plugin/listener_list.h"

namespace aleph::internal {
namespace {

// Creates the object that `text` describes. An unknown name is an error here,
// though RocksDB by default ignores it.
template <typename T>
rocks::Status LoadStrictly(const char* text, std::shared_ptr<T>* destination) {
  rocks::Status status = RegisterPlugin();
  if (!status.ok()) return status;
  rocks::ConfigOptions config;
  config.ignore_unsupported_options = false;
  std::shared_ptr<T> loaded;
  status = T::CreateFromString(config, text != nullptr ? text : "", &loaded);
  if (!status.ok()) return status;
  if (loaded == nullptr) {
    return rocks::Status::InvalidArgument("the option string names no",
                                          T::Type());
  }
  *destination = std::move(loaded);
  return status;
}

}  // namespace
}  // namespace aleph::internal

void aleph_register(char** errptr) {
  aleph::internal::ReportErrors(errptr, aleph::RegisterPlugin);
}

void aleph_block_based_options_set_filter_policy(
    rocksdb_block_based_table_options_t* options, const char* policy,
    char** errptr) {
  namespace internal = aleph::internal;
  internal::ReportErrors(errptr, [&] {
    return internal::LoadStrictly(policy,
                                  &internal::Unwrap(options).filter_policy);
  });
}

void aleph_options_set_memtable_factory(rocksdb_options_t* options,
                                        const char* factory, char** errptr) {
  namespace internal = aleph::internal;
  internal::ReportErrors(errptr, [&] {
    return internal::LoadStrictly(factory,
                                  &internal::Unwrap(options).memtable_factory);
  });
}

void aleph_options_add_listener(rocksdb_options_t* options, char** errptr) {
  namespace internal = aleph::internal;
  internal::ReportErrors(errptr, [&] {
    auto status = aleph::RegisterPlugin();
    if (status.ok()) {
      internal::EnsureOneListener(internal::Unwrap(options).listeners);
    }
    return status;
  });
}

void aleph_options_add_scan_filter(rocksdb_options_t* options,
                                   const char* factory, char** errptr) {
  namespace internal = aleph::internal;
  internal::ReportErrors(errptr, [&] {
    std::shared_ptr<ROCKSDB_NAMESPACE::TablePropertiesCollectorFactory> loaded;
    auto status = internal::LoadStrictly(factory, &loaded);
    if (!status.ok()) return status;
    auto& list = internal::Unwrap(options).table_properties_collector_factories;
    for (auto& earlier : list) {
      if (std::strcmp(earlier->Name(), loaded->Name()) != 0) continue;
      earlier = loaded;
      return status;
    }
    list.push_back(loaded);
    return status;
  });
}

rocksdb_iterator_t* aleph_create_scan(rocksdb_t* db,
                                      const rocksdb_readoptions_t* options,
                                      rocksdb_column_family_handle_t* family,
                                      const char* begin, size_t begin_size,
                                      const char* end, size_t end_size,
                                      aleph_scan_stats_t* stats,
                                      char** errptr) {
  namespace internal = aleph::internal;
  rocksdb_iterator_t* result = nullptr;
  internal::ReportErrors(errptr, [&] {
    if (db == nullptr || options == nullptr) {
      return ROCKSDB_NAMESPACE::Status::InvalidArgument(
          "aleph_create_scan() was given a null database or null options");
    }
    auto status = aleph::RegisterPlugin();
    if (!status.ok()) return status;
    auto& database = internal::Unwrap(db);
    result = internal::Wrap(
        aleph::NewScan(database, internal::Unwrap(options),
                       family != nullptr ? &internal::Unwrap(family)
                                         : database.DefaultColumnFamily(),
                       {begin, begin_size}, {end, end_size}, stats));
    return status;
  });
  return result;
}

aleph_inspection_t* aleph_inspect(
    rocksdb_t* db, rocksdb_column_family_handle_t* const* handles,
    size_t handle_count, char** errptr) {
  namespace internal = aleph::internal;
  namespace rocks = ROCKSDB_NAMESPACE;
  aleph_inspection_t* result = nullptr;
  internal::ReportErrors(errptr, [&] {
    if (db == nullptr || (handles == nullptr && handle_count != 0)) {
      return rocks::Status::InvalidArgument(
          "aleph_inspect() was given a null database or list of handles");
    }
    std::vector<rocks::ColumnFamilyHandle*> families(handle_count);
    for (size_t i = 0; i < handle_count; ++i) {
      if (handles[i] != nullptr) families[i] = &internal::Unwrap(handles[i]);
    }
    aleph::Inspection inspection;
    rocks::Status status =
        aleph::Inspect(internal::Unwrap(db), &inspection, families);
    if (status.ok()) result = internal::NewCInspection(inspection);
    return status;
  });
  return result;
}
