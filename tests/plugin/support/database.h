// A real RocksDB database in a temporary folder, and ways to see which filters
// it used. These functions throw on failure, which fails the test.

#pragma once

#include <gtest/gtest.h>
#include <rocksdb/db.h>
#include <rocksdb/options.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "aleph/rocksdb.h"
#include "tests/plugin/support/open.h"

namespace aleph::test {

// The layouts, as values of `filter_policy`.
inline constexpr char kQuotient[] = "alephfilter:10";
inline constexpr char kCompact[] =
    "{id=alephfilter;bits_per_key=10;layout=compact}";
inline constexpr char kRibbon[] =
    "{id=alephfilter;bits_per_key=10;layout=ribbon}";

void Require(const rocks::Status& status);

// Options with alephmemtable and the filter policy `policy`. The option strings
// `table` (BlockBasedTableOptions) and `options` (all others) are applied on
// top. Automatic compactions are off by default.
rocks::Options OptionsFrom(const std::string& options = "",
                           const std::string& table = "",
                           const std::string& policy = kQuotient);

// Options with this filter policy and memtable factory, under which DB::Open()
// fails if the OPTIONS file cannot be saved.
rocks::Options OptionsWith(
    std::shared_ptr<const rocks::FilterPolicy> policy,
    std::shared_ptr<rocks::MemTableRepFactory> memtables);

// Opens a new database. Returns the error, or an empty string on success.
std::string OpenError(const rocks::Options& options);

std::string ReadFile(const std::string& path);

// A new temporary folder, which the destructor removes.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string Path(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

// Where a test leaves databases for its runs under later releases of RocksDB.
// Outside scripts/matrix, that is a scratch folder.
class MatrixFolder {
 public:
  explicit MatrixFolder(const std::string& test);

  const std::string& All() const { return path_; }
  // A path in it that is named after this release.
  std::string Own() const;

 private:
  ScratchFolder scratch_;
  std::string path_;
};

class Database {
 public:
  // An empty `path` means a scratch folder.
  explicit Database(const rocks::Options& options = OptionsFrom(),
                    const std::string& path = "");

  rocks::DB* operator->() { return db_.get(); }
  rocks::DB& operator*() { return *db_; }
  const std::string& path() const { return path_; }
  const rocks::Options& options() const { return options_; }

  void Close() { db_.reset(); }
  void Reopen(const rocks::Options& options);
  void Reopen() { Reopen(options_); }
  void Flush();
  // Rewrites every file.
  void Compact();

  // Puts every second key of [begin, end), starting with Key(begin). Each value
  // equals its key.
  void Fill(int begin, int end);
  // The contents of the LOG since the database was last opened.
  std::string Log();
  // The number after the first `label` that follows the last "[alephfilter]" in
  // the LOG.
  double LastLogged(const std::string& label);
  // The names of the policies that built the live files.
  std::set<std::string> PolicyNames();
  MemTableStats Stats() const;

 private:
  ScratchFolder scratch_;
  std::string path_;
  rocks::Options options_;
  std::unique_ptr<rocks::DB> db_;
};

// Returns nullopt if the key is not found. A null `family` means the default
// column family.
std::optional<std::string> Get(rocks::DB& db, const std::string& key,
                               const rocks::ReadOptions& options = {},
                               rocks::ColumnFamilyHandle* family = nullptr);

// How many times an SST filter ruled out a key or key prefix during `reads`.
uint64_t SstRejections(const std::function<void()>& reads);

// Asserts that the keys written by Fill(begin, end) are present, and that the
// keys between them are not. Returns how many times an SST filter ruled out a
// key.
uint64_t ExpectFilled(rocks::DB& db, int begin, int end);

}  // namespace aleph::test
