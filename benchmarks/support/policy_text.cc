#include "benchmarks/support/policy_text.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <rocksdb/convenience.h>
#include <rocksdb/table.h>

#include <memory>
#include <stdexcept>

#include "aleph/rocksdb.h"
#include "plugin/policy/filter_policy.h"

namespace aleph::measure {
namespace {

using internal::BlockFormat;

// Empty if the text is not valid in this program, and null for "nullptr".
std::optional<std::shared_ptr<const rocksdb::FilterPolicy>> CreatePolicy(
    const std::string& text) {
  rocksdb::ConfigOptions config;
  config.ignore_unknown_options = true;
  config.ignore_unsupported_options = false;
  std::shared_ptr<const rocksdb::FilterPolicy> policy;
  try {
    if (RegisterPlugin().ok() &&
        rocksdb::FilterPolicy::CreateFromString(config, text, &policy).ok()) {
      return policy;
    }
  } catch (const std::logic_error&) {
    // RocksDB throws on a number that it cannot hold.
  }
  return std::nullopt;
}

// RocksDB's policies show their setting only in their id. That has one form,
// NAME:BITS:FURTHER, however the option was spelt.
void DescribeBuiltin(const rocksdb::FilterPolicy& policy,
                     ParsedPolicy& parsed) {
  const std::vector<std::string> id = absl::StrSplit(policy.GetId(), ':');
  const bool bloom = id[0] == "bloomfilter";
  if (!bloom && id[0] != "ribbonfilter") return;
  parsed.formats = {bloom ? BlockFormat::kBloom : BlockFormat::kRibbon};
  if (double bits = 0;
      id.size() > 1 && absl::SimpleAtod(id[1], &bits) && bits != 0) {
    parsed.bloom_bits = bits;
    parsed.writes_filters = true;
  }
}

void DescribeAleph(const internal::PolicySettings& settings,
                   ParsedPolicy& parsed) {
  parsed.is_aleph = true;
  parsed.filters_seeks = settings.prefixes.value_or(true);
  if (settings.writer != nullptr) {
    return DescribeBuiltin(*settings.writer, parsed);
  }
  parsed.writes_filters = settings.TargetRate() != 0;
  parsed.bloom_bits = settings.BloomBits();
  parsed.budget_bits = settings.budget_bits_per_key;
  parsed.rates_by_level = settings.Goal().has_value();
  // This context has no level, which counts as bottommost. Unless the options
  // name a layout, the policy may choose either.
  const rocksdb::BlockBasedTableOptions table;
  const auto layout = settings.LayoutFor(rocksdb::FilterBuildingContext(table));
  if (layout == Layout::kRibbon) {
    parsed.formats = {BlockFormat::kRibbon};
    return;
  }
  if (layout != Layout::kCompact) {
    parsed.formats.push_back(BlockFormat::kAlephQuotient);
  }
  if (layout != Layout::kQuotient) {
    parsed.formats.push_back(BlockFormat::kAlephCompact);
  }
}

}  // namespace

ParsedPolicy ParsePolicy(const std::string& text) {
  const auto created = CreatePolicy(text);
  if (!created) return {};
  ParsedPolicy parsed;
  parsed.known = true;
  const rocksdb::FilterPolicy* policy = created->get();
  if (policy == nullptr) return parsed;
  parsed.name = policy->Name();
  parsed.filters_seeks = true;
  if (const auto* ours = internal::AlephFilterPolicy::From(policy)) {
    const auto state = ours->Current();
    if (!state->status().ok()) return {};
    DescribeAleph(state->settings, parsed);
  } else {
    DescribeBuiltin(*policy, parsed);
  }
  return parsed;
}

}  // namespace aleph::measure
