// The seam between a loader and the backend.
//
//   librocksdb_aleph.so ─┐                       ┌─ the plugin
//                        ├─ libaleph_backend.so ─┤
//   libaleph_preload.so ─┘                       └─ the host's RocksDB
//
// The two loaders go into any process, so they depend on the C library alone. A
// dependency on RocksDB would bring a second copy, whose globals collide with
// the host's; one on the C++ library could shadow a newer one that the host
// needs. They open the backend only once they have found the right RocksDB in
// the process, and it too names none: it takes the host's symbols.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "aleph/c.h"
#include "aleph/inspect.h"
#include "aleph/rocksdb.h"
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

// The text of those two. Each is empty if it is not set.
struct PreloadVariables {
  const char* options;
  const char* family_options;
};

// The preload's variables, laid over the arguments of one call of RocksDB's.
// Each result lives until Release(). Nothing here throws.
class Overlay {
 public:
  using Families = std::vector<rocks::ColumnFamilyDescriptor>;

  // Of a database and its default family.
  virtual const rocks::Options& Over(const rocks::Options& options) = 0;
  virtual const rocks::DBOptions& Over(const rocks::DBOptions& options) = 0;
  virtual const Families& Over(const Families& families) = 0;
  // `name` is null if the options are for no family in particular.
  virtual const rocks::ColumnFamilyOptions& Over(
      const rocks::ColumnFamilyOptions& options, const std::string* name) = 0;
  // For a file whose keys are in `comparator`'s order, whatever `options` say.
  // `family` may be null.
  virtual const rocks::Options& Over(
      const rocks::Options& options, const rocks::Comparator* comparator,
      const rocks::ColumnFamilyHandle* family) = 0;

  // Changes nothing, but shows aleph the options that a family is about to get.
  virtual void Note(const rocks::ColumnFamilyOptions& family) = 0;

  // Whether any of the above has failed. Error() then says why.
  virtual bool Failed() const = 0;
  // Tells standard error whether the variables apply, once in a process.
  virtual void Report() = 0;
  virtual rocks::Status Error() = 0;
  virtual void Release() = 0;

 protected:
  ~Overlay() = default;
};

// All that the backend exports.
struct Backend {
  using Policy = std::shared_ptr<const rocks::FilterPolicy>;

  // The registry function of the RocksDB that the backend was bound to.
  const void* rocksdb;

  // Registers the plugin. Returns why it cannot, or else empty text.
  Text (*start)();

  // Null if there is no memory.
  Overlay* (*new_overlay)(const PreloadVariables& variables);

  Policy (*new_policy_of_bits)(double);
  Policy (*new_policy)(const FilterPolicyOptions&);
  Policy (*new_policy_of_release10)(const release10::FilterPolicyOptions&);
  decltype(&TryNewMemTableFactory) new_memtable_factory;
  decltype(&GetMemTableStats) get_memtable_stats;
  decltype(&Inspect) inspect;

  decltype(&aleph_block_based_options_set_filter_policy) c_set_policy;
  decltype(&aleph_options_set_memtable_factory) c_set_memtable_factory;
  decltype(&aleph_inspect) c_inspect;
};

inline constexpr char kBackendFile[] = "libaleph_backend.so";
inline constexpr char kBackendSymbol[] = "aleph_backend";

}  // namespace aleph::internal
