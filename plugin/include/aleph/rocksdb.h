// The aleph filter in RocksDB's SST files and memtables.
//
//   rocksdb::BlockBasedTableOptions table;
//   table.filter_policy = aleph::NewFilterPolicy(10);
//   options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
//   options.memtable_factory = aleph::NewMemTableFactory();
//   options.listeners.push_back(aleph::NewListener());
//
// Every function here is thread-safe, and a policy, factory or listener may
// serve any number of column families and databases. A value out of range makes
// DB::Open() fail with an error that names it.

#pragma once

#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/status.h>

#include <memory>
#include <optional>
#include <string>

#include "aleph/memtable.h"
#include "aleph/sealed_filter.h"

#pragma GCC visibility push(default)

namespace aleph {

// Makes `alephfilter`, `alephmemtable`, `alephlistener` and `alephscan` known
// to option strings and OPTIONS files. The shared library calls this when it is
// loaded, and so does each New...() function below.
//
// aleph declines to run if the program's RocksDB is not the major and minor
// release that aleph was built for, or if the process already has another
// release of aleph. (The loader librocksdb_aleph.so has further conditions: see
// docs/hosts.md.) This function then returns the reason, and prints it once on
// standard error. Call it to check that aleph is running, because the New...()
// functions do not fail: they return RocksDB's own objects instead. With
// ALEPH_REQUIRED=1 in the environment, declining ends the process.
ROCKSDB_NAMESPACE::Status RegisterPlugin();

// The ABI tag changes the symbol of each function that takes this struct, so
// that programs built against releases 1.0 and 1.1, whose structs are
// shorter, keep working.
struct [[gnu::abi_tag("v3")]] FilterPolicyOptions {
  // Sets the false-positive rate to that of RocksDB's Bloom filter with this
  // many bits per key. aleph's filter itself is usually smaller. Below 0.5, no
  // filter is built.
  double bits_per_key = 10;
  // Sets the false-positive rate directly, from 1e-9 to 0.9. If set,
  // bits_per_key is ignored.
  std::optional<double> rate;
  // How filter blocks are encoded: kQuotient is quicker to build, and kCompact
  // is smaller. With the default, aleph uses kQuotient, except at rates above
  // 3% or under rates by level, where it chooses for each file. kRibbon is
  // RocksDB's own format, so those files stay filtered without aleph.
  Layout layout = Layout::kQuotient;
  // If set, `layout` is ignored: files of this LSM level and deeper ones are
  // compact, and the rest quotient. A flush counts as level -1, and a file of
  // unknown level as bottommost. It cannot be set with Layout::kRibbon.
  std::optional<int> compact_from_level;

  // The next two options turn on rates by level: each SST file gets a
  // false-positive rate that suits its place in the LSM tree, lower in the
  // small upper levels and higher in the last. Set at most one of them, and
  // give the database NewListener().
  //
  // Uses as little memory as it can, while lookups of absent keys waste as many
  // reads, on average, as they would if every file had `bits_per_key` or
  // `rate`.
  bool auto_rates = false;
  // Wastes as few reads as it can, while the filters take this many bits per
  // key on average, from 2 to 28. With it, `rate` must be unset and
  // `bits_per_key` left at its default.
  std::optional<double> budget_bits_per_key;

  // For moving a database off aleph. If this names one of RocksDB's own
  // policies, such as "bloomfilter:10", new files get that filter and all the
  // other options are ignored. Existing files with aleph's filters stay
  // filtered.
  std::string write_as;

  // If set, no file gets a false-positive rate above this, from 1e-9 to 0.9. It
  // applies under `auto_rates`, a budget or a plain setting, and may cost more
  // memory than they ask for.
  std::optional<double> max_rate = std::nullopt;
};

// Returns a policy for BlockBasedTableOptions::filter_policy. As with RocksDB's
// own policies, two keys that the comparator treats as equal must have the same
// bytes, apart from their timestamps.
//
// If aleph declines to run, the result is RocksDB's Bloom policy, with the bits
// per key, the rate or the budget asked for and within `max_rate`, or with the
// bits of `write_as`. The result can be null only through the loader
// librocksdb_aleph.so, in a program that links RocksDB statically and hides
// rocksdb::NewBloomFilterPolicy().
std::shared_ptr<const ROCKSDB_NAMESPACE::FilterPolicy> NewFilterPolicy(
    double bits_per_key);
std::shared_ptr<const ROCKSDB_NAMESPACE::FilterPolicy> NewFilterPolicy(
    const FilterPolicyOptions& options);

namespace internal {

// Null if aleph declines to run.
std::shared_ptr<ROCKSDB_NAMESPACE::EventListener> TryNewListener();

}  // namespace internal

// Returns a listener to add to DBOptions::listeners. It tells aleph's filter
// policies which SST files each column family has, so that rates by level can
// follow the real shape of the LSM tree. It is idle unless a policy has
// `auto_rates` or a budget, or the family has scan filters.
//
// The result is never null. If aleph declines to run, it is a listener that has
// no name and does nothing. The function is inline so that this listener fits
// the program's release of RocksDB, which may not be aleph's.
inline std::shared_ptr<ROCKSDB_NAMESPACE::EventListener> NewListener() {
  if (auto listener = internal::TryNewListener()) return listener;
  // In a program with RTTI, making an EventListener refers to the typeinfo of
  // rocksdb::Customizable, which RocksDB's release builds lack. A weak
  // reference lets that program link.
  [[gnu::weak]] extern const char kTypeinfo __asm__(
      "_ZTIN7rocksdb12CustomizableE");
  __asm__("" : : "r"(&kTypeinfo));  // Keeps that reference.
  return std::make_shared<ROCKSDB_NAMESPACE::EventListener>();
}

}  // namespace aleph

#pragma GCC visibility pop
