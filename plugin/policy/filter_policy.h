// `alephfilter`: the FilterPolicy.

#pragma once

#include <rocksdb/filter_policy.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "plugin/options/configured.h"
#include "plugin/policy/announcement.h"
#include "plugin/policy/families.h"
#include "plugin/policy/known_extractors.h"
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

  // Null if `policy` is null or another kind.
  static const AlephFilterPolicy* From(const rocks::FilterPolicy* policy) {
    return IsInstance(policy) ? static_cast<const AlephFilterPolicy*>(policy)
                              : nullptr;
  }

  // Makes false the default of `prefixes`. Call it before the policy is used.
  void FilterSeeksOnlyIfAsked();
  bool FiltersSeeks() const { return filters_seeks_.load(); }
  // A family is about to use the policy with these options. Without this, the
  // policy sees them only in DB::Open(). Throws std::bad_alloc.
  void NoteFamily(const rocks::ColumnFamilyOptions& family);

  // That of the copy of the plugin that made this policy.
  AnnouncementFinder Finder() const { return finder_; }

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
  void OnChange(const PolicySettings& settings) noexcept override;
  // These two ignore `prefixes`, and throw std::bad_alloc.
  rocks::FilterBitsBuilder* NewBuilder(
      const rocks::FilterBuildingContext& context) const;
  rocks::FilterBitsReader* NewReader(const rocks::Slice& contents) const;

  std::string SerializeOptions(const rocks::ConfigOptions& config,
                               const std::string& prefix) const override;

  const std::unique_ptr<const rocks::FilterPolicy> builtin_;
  const AnnouncementFinder finder_ = announcement_finder;
  bool prefixes_default_ = true;
  // What `prefixes` comes to, so that opening a reader takes no lock.
  std::atomic<bool> filters_seeks_{true};
  // Readers share it. It is filled only while seeks are not filtered.
  const std::shared_ptr<KnownExtractors> extractors_ =
      std::make_shared<KnownExtractors>();
  mutable SizeClassFitter fitter_;
  mutable Families families_;
  // Every write_as policy used so far, since its builders point into it.
  mutable std::mutex writers_mutex_;
  mutable std::set<std::shared_ptr<const rocks::FilterPolicy>> writers_;
};

}  // namespace aleph::internal
