// The aleph filter in RocksDB's SST files and memtables.
//
//   rocksdb::BlockBasedTableOptions table;
//   table.filter_policy = aleph::NewFilterPolicy(10);
//   options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
//   options.memtable_factory = aleph::NewMemTableFactory();
//
// Every function here is thread-safe, and a policy or factory may serve any
// number of column families and databases. A value out of range makes
// DB::Open() fail with an error that names it.

#pragma once

#include <rocksdb/filter_policy.h>
#include <rocksdb/status.h>

#include <memory>
#include <optional>
#include <string>

#include "aleph/memtable.h"
#include "aleph/sealed_filter.h"

#pragma GCC visibility push(default)

namespace aleph {

// Makes `alephfilter` and `alephmemtable` known to option strings and OPTIONS
// files. The shared library and the New...() functions call it themselves.
//
// aleph declines to run under a RocksDB other than the one that it was built
// for, or one that the program hides from it. This function then returns the
// reason, and is the way to check: the New...() functions fall back on
// RocksDB's own objects. Standard error gets the reason once. With
// ALEPH_REQUIRED=1 in the environment, declining ends the process instead.
ROCKSDB_NAMESPACE::Status RegisterPlugin();

// The tag is part of the symbol of each function that takes this. Programs
// built against release 1.0, whose struct is shorter, call the untagged symbol.
struct [[gnu::abi_tag("v2")]] FilterPolicyOptions {
  // Asks for the false-positive rate that a Bloom filter of this many bits per
  // key has. Below 0.5, no filter is built.
  double bits_per_key = 10;
  // The rate itself, from 1e-9 to 0.9. Replaces bits_per_key.
  std::optional<double> rate;
  // The default leaves the choice to aleph, which is mostly quotient.
  Layout layout = Layout::kQuotient;
  // Replaces layout: compact from this level down, quotient above it. A flush
  // counts as level -1, and a file of unknown level as bottommost.
  std::optional<int> compact_from_level;

  // Rates by level: each file gets the rate, and unless one is set above the
  // layout, that suit its place in the tree. Set at most one of these two.
  //
  // Lookups of absent keys waste as many reads as with bits_per_key or rate in
  // every file, in the least memory.
  bool auto_rates = false;
  // The filters take this many bits per key on average, from 2 to 28, and waste
  // the fewest reads. It cannot be set together with bits_per_key or rate.
  std::optional<double> budget_bits_per_key;

  // Overrides all of the above: new files get this filter of RocksDB's own,
  // such as "bloomfilter:10", and aleph's files stay filtered.
  std::string write_as;
};

// As with RocksDB's own policies, keys that the comparator holds equal must be
// equal byte for byte, timestamps aside.
//
// If aleph declines to run, the result is RocksDB's Bloom policy with the bits
// per key, the rate or the budget asked for, or with the bits of `write_as`. It
// is null only if the program does not export rocksdb::NewBloomFilterPolicy()
// either, as when it links a static RocksDB with --exclude-libs.
std::shared_ptr<const ROCKSDB_NAMESPACE::FilterPolicy> NewFilterPolicy(
    double bits_per_key);
std::shared_ptr<const ROCKSDB_NAMESPACE::FilterPolicy> NewFilterPolicy(
    const FilterPolicyOptions& options);

}  // namespace aleph

#pragma GCC visibility pop
