// The interface between a loader and the backend. Together they put aleph into
// a host: a program that embeds RocksDB and cannot be rebuilt. A program that
// links aleph::rocksdb uses none of this folder.
//
//   librocksdb_aleph.so ─┐                       ┌─ the plugin
//                        ├─ libaleph_backend.so ─┤
//   libaleph_preload.so ─┘                       └─ the host's RocksDB
//
// The two loaders, on the left, can be preloaded into any process, so they
// depend only on the C library. A dependency on RocksDB would load a second
// copy, whose globals collide with the host's. A dependency on the C++ library
// could hide a newer one that the host needs. A loader opens the backend only
// after it has found the right release of RocksDB in the process. The backend
// has no dependency on RocksDB either: it uses the host's symbols.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "aleph/c.h"
#include "aleph/inspect.h"
#include "aleph/rocksdb.h"
#include "aleph/scan_internal.h"
#include "plugin/compat/version.h"
#include "plugin/host/loader/text.h"
#include "plugin/old_releases.h"

namespace ROCKSDB_NAMESPACE {
struct ColumnFamilyDescriptor;
struct ColumnFamilyOptions;
struct DBOptions;
struct EnvOptions;
struct Options;
class Comparator;
}  // namespace ROCKSDB_NAMESPACE

namespace aleph::internal {

inline constexpr char kOptionsVariable[] = "ALEPH_OPTIONS";
inline constexpr char kFamilyOptionsVariable[] = "ALEPH_FAMILY_OPTIONS";

// The values of those two environment variables. Each is empty if it is not
// set.
struct PreloadVariables {
  const char* options;
  const char* family_options;
};

// Applies the preload's variables to the arguments of one call to RocksDB. Each
// Apply() returns a changed copy of its argument, which lives until Release().
// No function here throws.
class Overlay {
 public:
  using Families = std::vector<rocks::ColumnFamilyDescriptor>;

  // The options of a database and of its default column family.
  virtual const rocks::Options& Apply(const rocks::Options& options) = 0;
  virtual const rocks::DBOptions& Apply(const rocks::DBOptions& options) = 0;
  virtual const Families& Apply(const Families& families) = 0;
  // `name` is null if the options are not for one particular column family.
  virtual const rocks::ColumnFamilyOptions& Apply(
      const rocks::ColumnFamilyOptions& options, const std::string* name) = 0;
  // For an SstFileWriter, which orders keys by `comparator` and not by the one
  // in `options`. `family` may be null.
  virtual const rocks::Options& Apply(
      const rocks::Options& options, const rocks::Comparator* comparator,
      const rocks::ColumnFamilyHandle* family) = 0;

  // Changes nothing. Tells the column family's filter policy, if it is aleph's,
  // about the options that the family is about to get.
  virtual void ShowToPolicy(const rocks::ColumnFamilyOptions& family) = 0;

  // Whether any of the above has failed. Error() then says why.
  virtual bool Failed() const = 0;
  // Prints on standard error whether the variables were applied. Each line is
  // printed once in a process.
  virtual void Report() = 0;
  virtual rocks::Status Error() = 0;
  virtual void Release() = 0;

 protected:
  ~Overlay() = default;
};

// The one object that the backend exports.
struct Backend {
  using Policy = std::shared_ptr<const rocks::FilterPolicy>;

  // The address of ObjectLibrary::Default() in the RocksDB that the backend
  // uses. It identifies that RocksDB.
  const void* rocksdb;

  // Registers the plugin. Returns empty text, or the reason for a failure.
  Text (*start)();

  // Null if there is no memory.
  Overlay* (*new_overlay)(const PreloadVariables& variables);

  // The public functions, to which librocksdb_aleph.so forwards its calls.
  Policy (*new_policy_of_bits)(double);
  Policy (*new_policy)(const FilterPolicyOptions&);
  Policy (*new_policy_of_release10)(const release10::FilterPolicyOptions&);
  Policy (*new_policy_of_release11)(const release11::FilterPolicyOptions&);
  decltype(&TryNewListener) new_listener;
  decltype(&TryNewMemTableFactory) new_memtable_factory;
  decltype(&GetMemTableStats) get_memtable_stats;
  decltype(&TryNewScanFilterFactory) new_scan_filter_factory;
  MaySkipFunction may_skip;
  decltype(&Inspect) inspect;

  decltype(&aleph_block_based_options_set_filter_policy) c_set_policy;
  decltype(&aleph_options_set_memtable_factory) c_set_memtable_factory;
  decltype(&aleph_options_add_listener) c_add_listener;
  decltype(&aleph_options_add_scan_filter) c_add_scan_filter;
  decltype(&aleph_create_scan) c_create_scan;
  decltype(&aleph_inspect) c_inspect;
};

inline constexpr char kBackendFile[] = "libaleph_backend.so";
inline constexpr char kBackendSymbol[] = "aleph_backend";

}  // namespace aleph::internal
