// Redefines every RocksDB function through which the host (the program that
// embeds RocksDB) passes a column family's options, so that libaleph_preload.so
// can intercept the calls. Only that library includes this file, once, after
// plugin/host/preload/intercept.h.
//
// The classes here have the same names as RocksDB's, so their functions have
// the same symbols. An overload that the host's release lacks is never called.
// All other ways to open a database call one of these functions. Some of these
// also call each other, which is safe because applying the user's options twice
// has the same result as applying them once.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugin/compat/version.h"

#define ALEPH_ENTRY [[gnu::used, gnu::visibility("default")]]

namespace ROCKSDB_NAMESPACE {

class ColumnFamilyHandle;
class DB;
struct ColumnFamilyDescriptor;
struct ReadOptions;
struct TransactionDBOptions;
struct WriteOptions;

namespace entry {

using aleph::internal::Intercept;
using Families = const std::vector<ColumnFamilyDescriptor>&;
using Handles = std::vector<ColumnFamilyHandle*>*;
using Path = const std::string&;
#if ALEPH_ROCKSDB_AT_LEAST(9, 11)
using Db = std::unique_ptr<DB>*;
#else
using Db = DB**;
#endif

}  // namespace entry

class DB {
 public:
  ALEPH_ENTRY static Status Open(const Options& options, entry::Path path,
                                 entry::Db db) {
    return entry::Intercept(Open, options, path, db);
  }
  ALEPH_ENTRY static Status Open(const DBOptions& options, entry::Path path,
                                 entry::Families families,
                                 entry::Handles handles, entry::Db db) {
    return entry::Intercept(Open, options, path, families, handles, db);
  }

  ALEPH_ENTRY static Status OpenForReadOnly(const Options& options,
                                            entry::Path path, entry::Db db,
                                            bool refuse_wal) {
    return entry::Intercept(OpenForReadOnly, options, path, db, refuse_wal);
  }
  ALEPH_ENTRY static Status OpenForReadOnly(const DBOptions& options,
                                            entry::Path path,
                                            entry::Families families,
                                            entry::Handles handles,
                                            entry::Db db, bool refuse_wal) {
    return entry::Intercept(OpenForReadOnly, options, path, families, handles,
                            db, refuse_wal);
  }

  ALEPH_ENTRY static Status OpenAsSecondary(const Options& options,
                                            entry::Path path,
                                            entry::Path secondary_path,
                                            entry::Db db) {
    return entry::Intercept(OpenAsSecondary, options, path, secondary_path, db);
  }
  ALEPH_ENTRY static Status OpenAsSecondary(
      const DBOptions& options, entry::Path path, entry::Path secondary_path,
      entry::Families families, entry::Handles handles, entry::Db db) {
    return entry::Intercept(OpenAsSecondary, options, path, secondary_path,
                            families, handles, db);
  }

  // Exists from RocksDB 9.2.
  ALEPH_ENTRY static Status OpenAsFollower(const Options& options,
                                           entry::Path path, entry::Path leader,
                                           std::unique_ptr<DB>* db) {
    return entry::Intercept(OpenAsFollower, options, path, leader, db);
  }
  ALEPH_ENTRY static Status OpenAsFollower(const DBOptions& options,
                                           entry::Path path, entry::Path leader,
                                           entry::Families families,
                                           entry::Handles handles,
                                           std::unique_ptr<DB>* db) {
    return entry::Intercept(OpenAsFollower, options, path, leader, families,
                            handles, db);
  }
};

class TransactionDB {
 public:
  ALEPH_ENTRY static Status Open(const Options& options,
                                 const TransactionDBOptions& transactions,
                                 entry::Path path, TransactionDB** db) {
    return entry::Intercept(Open, options, transactions, path, db);
  }
  ALEPH_ENTRY static Status Open(const DBOptions& options,
                                 const TransactionDBOptions& transactions,
                                 entry::Path path, entry::Families families,
                                 entry::Handles handles, TransactionDB** db) {
    return entry::Intercept(Open, options, transactions, path, families,
                            handles, db);
  }
};

class DBImpl {
 public:
  // The public functions that create or import a column family are all virtual,
  // and all call this one. The second overload replaces the first in RocksDB
  // 8.11.
  ALEPH_ENTRY Status CreateColumnFamilyImpl(const ColumnFamilyOptions& options,
                                            const std::string& name,
                                            ColumnFamilyHandle** handle) {
    return aleph::internal::InterceptCreation(&DBImpl::CreateColumnFamilyImpl,
                                              this, options, name, handle);
  }
  ALEPH_ENTRY Status CreateColumnFamilyImpl(const ReadOptions& read,
                                            const WriteOptions& write,
                                            const ColumnFamilyOptions& options,
                                            const std::string& name,
                                            ColumnFamilyHandle** handle) {
    return aleph::internal::InterceptCreation(&DBImpl::CreateColumnFamilyImpl,
                                              this, options, name, handle, read,
                                              write);
  }

  // Every open for writing calls this before it looks at a column family.
  // Release 1.1 of the preload exports it, so later ones must too.
  ALEPH_ENTRY static Status ValidateOptions(const DBOptions& database) {
    return aleph::internal::InterceptValidation(ValidateOptions, database);
  }
};

class DBImplSecondary {
 public:
  // From 11.1, OpenAndCompact() calls this in place of OpenAsSecondary().
  ALEPH_ENTRY static Status OpenAsSecondaryImpl(
      const DBOptions& options, entry::Path path, entry::Path secondary_path,
      entry::Families families, entry::Handles handles, std::unique_ptr<DB>* db,
      bool recover_wal) {
    return entry::Intercept(OpenAsSecondaryImpl, options, path, secondary_path,
                            families, handles, db, recover_wal);
  }
};

class ColumnFamilyData {
 public:
  // SetOptions() calls this before a column family gets its new options, and so
  // does every open for writing. Its symbol is the same in every release and
  // C++ ABI, so the call is intercepted even if none of the functions above
  // matches the host's symbols.
  ALEPH_ENTRY static Status ValidateOptions(const DBOptions& database,
                                            const ColumnFamilyOptions& family) {
    return aleph::internal::InterceptValidation(ValidateOptions, database,
                                                family);
  }
};

ALEPH_ENTRY inline Status RepairDB(entry::Path path, const Options& options) {
  return entry::Intercept(RepairDB, path, options);
}
ALEPH_ENTRY inline Status RepairDB(entry::Path path, const DBOptions& options,
                                   entry::Families families) {
  return entry::Intercept(RepairDB, path, options, families);
}
ALEPH_ENTRY inline Status RepairDB(entry::Path path, const DBOptions& options,
                                   entry::Families families,
                                   const ColumnFamilyOptions& others) {
  return entry::Intercept(RepairDB, path, options, families, others);
}

// SstFileWriter's constructors are defined as functions with the constructors'
// mangled names, because C++ cannot take a constructor's address. The ABI gives
// each constructor two symbols: programs compiled by GCC call C1, and those
// compiled by Clang call C2. RocksDB 11.0 removes the last parameter from both.
#define ALEPH_WRITER_SYMBOL(form)                                   \
  "_ZN7rocksdb13SstFileWriter" #form                                \
  "ERKNS_10EnvOptionsERKNS_7OptionsEPKNS_10ComparatorEPNS_18Column" \
  "FamilyHandleEbNS_3Env10IOPriorityE"

#define ALEPH_WRITER_ENTRIES(form)                                             \
  ALEPH_ENTRY inline void Writer##form(                                        \
      void*, const EnvOptions&, const Options&, const Comparator*,             \
      ColumnFamilyHandle*, bool, int,                                          \
      bool) asm(ALEPH_WRITER_SYMBOL(form) "b");                                \
  ALEPH_ENTRY inline void Writer##form(                                        \
      void*, const EnvOptions&, const Options&, const Comparator*,             \
      ColumnFamilyHandle*, bool, int) asm(ALEPH_WRITER_SYMBOL(form));          \
  inline void Writer##form(                                                    \
      void* writer, const EnvOptions& env, const Options& options,             \
      const Comparator* comparator, ColumnFamilyHandle* family,                \
      bool drop_pages, int priority, bool skip_filters) {                      \
    aleph::internal::InterceptWriter(Writer##form, writer, env, options,       \
                                     comparator, family, drop_pages, priority, \
                                     skip_filters);                            \
  }                                                                            \
  inline void Writer##form(                                                    \
      void* writer, const EnvOptions& env, const Options& options,             \
      const Comparator* comparator, ColumnFamilyHandle* family,                \
      bool drop_pages, int priority) {                                         \
    aleph::internal::InterceptWriter(Writer##form, writer, env, options,       \
                                     comparator, family, drop_pages,           \
                                     priority);                                \
  }

ALEPH_WRITER_ENTRIES(C1)
ALEPH_WRITER_ENTRIES(C2)

}  // namespace ROCKSDB_NAMESPACE
