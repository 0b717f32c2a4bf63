// A real database whose entries all stay in one memtable.

#pragma once

#include <rocksdb/db.h>

#include <cstddef>
#include <memory>
#include <string>

namespace aleph::micro {

// Keys are 16 bytes: an 8-byte key prefix, and one of four version numbers.
// Consecutive items are keys in a random order.
class MemTableDatabase {
 public:
  static constexpr size_t kEntries = 1'000'000;
  static constexpr size_t kPrefixes = kEntries / 4;

  // `memtable` is "skiplist", "bloom" or "aleph". Both filters hold whole keys
  // and key prefixes. Every method throws std::runtime_error on failure.
  explicit MemTableDatabase(const std::string& memtable);
  MemTableDatabase(const MemTableDatabase&) = delete;
  MemTableDatabase& operator=(const MemTableDatabase&) = delete;
  ~MemTableDatabase();

  // Each works on the items [begin, end), and may run on many threads at once.
  void Put(size_t begin, size_t end) const;
  void Get(bool present, size_t begin, size_t end) const;
  // Each seek has an iterator of its own, unless `reuse` is set.
  struct Seeks {
    bool present;
    bool backward;
    bool reuse;
  };
  void Seek(Seeks seeks, size_t begin, size_t end) const;

  // Throws unless the filter rules out 98% of absent keys and key prefixes. For
  // the plain skip list, throws if any is ruled out.
  void RequireFilter() const;

 private:
  const std::string memtable_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace aleph::micro
