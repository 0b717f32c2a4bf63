#include "db_bench_ext/advice/faults.h"

#include <fmt/core.h>

namespace aleph::bench {
namespace {

constexpr const char* kRewrite = "Rewrite those files with a compaction";

bool CanRead(const NamedPolicy& policy, const SurveyedFile& file,
             const FamilyOptions& options) {
  if (file.per_block && !options.reads_per_block) return false;
  if (!policy.known) return true;
  if (policy.name.empty() || file.third_party) return false;
  return policy.is_aleph || !file.filter.has_aleph_block;
}

// Whether a policy that writes filters would find any key for this file's.
bool WouldBeFiltered(const SurveyedFile& file, const SurveyedFamily& family) {
  const FamilyOptions& options = family.options;
  if (file.table_keys == 0 || SkippedForHits(file, family)) return false;
  // If it was written with a policy and an extractor, no key had a key prefix.
  const bool tried = !file.policy.empty() && !file.prefix_extractor.empty();
  return options.whole_keys || (options.has_extractor && !tried);
}

std::string WrongPolicyText(const SurveyedFile& file, const NamedPolicy& policy,
                            const std::string& whose) {
  if (file.per_block) {
    return fmt::format(
        "the filters are of the per-block kind, which RocksDB 7.0 and later "
        "ignore. {}",
        kRewrite);
  }
  const std::string remedy =
      file.filter.has_aleph_block
          ? "Load the aleph plugin, and set filter_policy to alephfilter"
      : file.third_party ? "Set filter_policy to " + file.policy
                         : "Set filter_policy to bloomfilter or alephfilter";
  return fmt::format(
      "{}, {}, cannot read the filters, so every lookup of an absent key reads "
      "those files. {} again, or rewrite the files under a policy that you "
      "mean to keep",
      whose, policy.text, remedy);
}

}  // namespace

FilterState StateOf(const SurveyedFile& file, const SurveyedFamily& family,
                    const NamedPolicy& policy) {
  if (file.filter.bytes == 0) {
    return policy.writes_filters && WouldBeFiltered(file, family)
               ? FilterState::kMissing
               : FilterState::kNotNeeded;
  }
  if (!file.filter.error.empty()) return FilterState::kDamaged;
  if (!CanRead(policy, file, family.options)) return FilterState::kWrongPolicy;
  return file.MatchesEverything() ? FilterState::kMatchesEverything
                                  : FilterState::kWorking;
}

double RateToday(const SurveyedFile& file, const SurveyedFamily& family) {
  const FilterState state = StateOf(file, family, family.options.policy);
  return state == FilterState::kWorking ? file.rate : 1;
}

bool SkippedForHits(const SurveyedFile& file, const SurveyedFamily& family) {
  // That option skips the filter of any compaction output with nothing below
  // it, but the file's properties still name the policy.
  return family.options.last_level_unfiltered && file.filter.bytes == 0 &&
         (!file.policy.empty() ||
          (file.level != 0 && file.level == family.files.back().level));
}

void NoteFault(FilterState state, const SurveyedFile& file,
               const NamedPolicy& policy, const std::string& whose,
               Caveats& faults) {
  const auto add = [&](const std::string& text) {
    faults.Add(file.family->name, text, file.name);
  };
  switch (state) {
    case FilterState::kWorking:
    case FilterState::kNotNeeded:
      return;
    case FilterState::kWrongPolicy:
      return add(WrongPolicyText(file, policy, whose));
    case FilterState::kDamaged:
      return add(fmt::format("the filter block is damaged. {}", kRewrite));
    case FilterState::kMatchesEverything:
      return add(fmt::format(
          "the filter matches every key. If aleph wrote it, the LOG says why. "
          "{}",
          kRewrite));
    case FilterState::kMissing:
      return add(fmt::format(
          "there is no filter, although {}, {}, would write one. {} under that "
          "policy",
          whose, policy.text, kRewrite));
  }
}

}  // namespace aleph::bench
