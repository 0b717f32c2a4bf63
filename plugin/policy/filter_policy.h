// `alephfilter`: the FilterPolicy.

#pragma once

#include <rocksdb/filter_policy.h>

#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "plugin/options/configured.h"
#include "plugin/policy/families.h"
#include "plugin/policy/policy_settings.h"
#include "plugin/policy/size_classes.h"

namespace aleph::internal {

// Thread-safe. Builders must not outlive the policy; readers may.
//
// SetOptions() and CreateColumnFamily() install a policy without validating it.
// An invalid one therefore works as `alephfilter:10`, with an error in the LOG,
// and fails the check that RocksDB makes of each OPTIONS file. That keeps the
// last good file, and is the only way to give those calls an error to return.
class AlephFilterPolicy final
    : public Configured<rocks::FilterPolicy, PolicySettings> {
 public:
  explicit AlephFilterPolicy(const PolicySettings& settings = {});

  const char* CompatibilityName() const override;

  // Null, which means no filter, if the options ask for none or memory runs
  // out.
  rocks::FilterBitsBuilder* GetBuilderWithContext(
      const rocks::FilterBuildingContext& context) const override;

  // Reads aleph's blocks and the built-in policies', whatever the options.
  // Null, which matches every key, if memory runs out.
  rocks::FilterBitsReader* GetFilterBitsReader(
      const rocks::Slice& contents) const override;

  // RocksDB calls this for each family of a database that it opens.
  rocks::Status ValidateOptions(
      const rocks::DBOptions& database,
      const rocks::ColumnFamilyOptions& family) const override;

  bool AreEquivalent(const rocks::ConfigOptions& config,
                     const rocks::Configurable* other,
                     std::string* mismatch) const override;

 private:
  std::string SerializeOptions(const rocks::ConfigOptions& config,
                               const std::string& prefix) const override;

  const std::unique_ptr<const rocks::FilterPolicy> builtin_;
  mutable SizeClassFitter fitter_;
  mutable Families families_;
  // Every write_as policy used so far, since its builders point into it.
  mutable std::mutex writers_mutex_;
  mutable std::set<std::shared_ptr<const rocks::FilterPolicy>> writers_;
};

}  // namespace aleph::internal
