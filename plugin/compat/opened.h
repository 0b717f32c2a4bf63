// Adapts a unique_ptr<DB> to the output parameter of DB::Open() and the other
// open functions. That parameter is a DB** before RocksDB 11.0, and a
// unique_ptr<DB>* from then on.
//
//   std::unique_ptr<rocks::DB> db;
//   status = rocks::DB::Open(options, path, Opened(db).out());

#pragma once

#include <rocksdb/db.h>

#include <memory>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Use it as a temporary: `db` is set by the end of the statement.
class Opened {
 public:
  explicit Opened(std::unique_ptr<rocks::DB>& db) : db_(db) {}
#if ALEPH_ROCKSDB_AT_LEAST(11, 0)
  std::unique_ptr<rocks::DB>* out() { return &db_; }
#else
  ~Opened() { db_.reset(raw_); }
  rocks::DB** out() { return &raw_; }
#endif

 private:
  std::unique_ptr<rocks::DB>& db_;
  [[maybe_unused]] rocks::DB* raw_ = nullptr;
};

}  // namespace aleph::internal
