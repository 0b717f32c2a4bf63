#include "db_bench_ext/driver/candidate.h"

#include <algorithm>

#include "benchmarks/support/policy.h"
#include "benchmarks/support/policy_text.h"
#include "core/bloom_model.h"
#include "db_bench_ext/base/prose.h"
#include "plugin/policy/ribbon_builder.h"

namespace aleph::bench {
namespace {

using internal::kLeastBloomBits;
using internal::kMostBloomBits;

constexpr const char* kAlephMemTable = "alephmemtable";

constexpr double kDefaultBits = 10;

// Bits per entry for RocksDB's memtable Bloom filter. With its six probes,
// lookups of absent keys are quickest near kTunedBloomBits.
constexpr double kSmallBloomBits = 2;
constexpr double kTunedBloomBits = 16;
constexpr double kLargestBloomRatio = 0.25;   // RocksDB's limit.
constexpr double kSmallestBloomRatio = 1e-6;  // OPTIONS keeps six decimals.

// Returns the candidates that the flag names, in its order. Without the flag,
// returns those that `usual` names, or all if that is empty. `other(name)` may
// supply a candidate that is not in `all`.
template <typename Other>
std::vector<Candidate> Choose(Flags& flags, const std::string& flag,
                              const std::vector<Candidate>& all,
                              const Strings& usual, Other other) {
  Strings names;
  for (const Candidate& candidate : all) names.push_back(candidate.name);
  std::vector<Candidate> chosen;
  const Strings given = flags.TakeList(flag);
  for (const std::string& name : given.empty() ? usual : given) {
    const std::optional<Candidate> candidate = other(name);
    chosen.push_back(candidate ? *candidate
                               : all[IndexOfChoice(flag, name, names)]);
  }
  return chosen.empty() ? all : chosen;
}

std::optional<Candidate> FilterFromPolicy(const std::string& text) {
  if (text.find_first_of(":=") == std::string::npos) return std::nullopt;
  if (Printable(text) != text) Fail("--filters holds a control character.");
  CanonicalPolicy(text);
  return Candidate{text, {{kPolicyOption, text}}};
}

// Ribbon's setting is in Bloom-equivalent bits. This is the policy with which a
// file's filter really takes `bits` per key.
std::string RibbonThatTakes(double bits) {
  constexpr double kFileKeys = 50'000;
  return fmt::format(
      "ribbonfilter:{:.2f}:-1",
      internal::RibbonSettingThatFits(kFileKeys, kFileKeys * bits / 8));
}

Candidate MemTable(const char* name, const char* factory, double bloom_ratio) {
  return {
      name,
      {{kMemTableOption, factory},
       {kBloomRatioOption, fmt::format("{:.6f}", bloom_ratio)},
       {"memtable_whole_key_filtering", bloom_ratio > 0 ? "true" : "false"}}};
}

}  // namespace

bool Candidate::UsesAleph() const {
  return IsFilter() ? measure::ParsePolicy(Policy()).is_aleph
                    : options.at(kMemTableOption) == kAlephMemTable;
}

bool Candidate::NeedsListener() const {
  return IsFilter() && measure::ParsePolicy(Policy()).rates_by_level;
}

std::vector<double> TakeBitsList(Flags& flags) {
  const char* flag = flags.Take("bloom_bits") ? "bloom_bits" : "bits_per_key";
  std::vector<double> list;
  for (const std::string& item : flags.TakeList(flag)) {
    double bits = 0;
    if (!absl::SimpleAtod(item, &bits) ||
        !(bits >= kLeastBloomBits && bits <= kMostBloomBits)) {
      Fail(
          "--{}={}: expected a number from {} to {}. For no filter, use "
          "--filters=none.",
          flag, item, kLeastBloomBits, kMostBloomBits);
    }
    list.push_back(bits);
  }
  return list;
}

double TakeBits(Flags& flags) {
  const std::vector<double> list = TakeBitsList(flags);
  if (list.size() > 1) {
    Fail(
        "--bits_per_key takes one number, such as 9.5. Only the scenarios bits "
        "and tree take a list.");
  }
  return list.empty() ? kDefaultBits : list[0];
}

std::vector<Candidate> TakeFilters(Flags& flags, double bits,
                                   const Strings& usual) {
  using measure::BlockFormat;
  const auto filter = [bits](const char* name, const char* policy,
                             std::optional<BlockFormat> format = {}) {
    const std::string text = fmt::format(fmt::runtime(policy), bits);
    return Candidate{name, {{kPolicyOption, text}}, format};
  };
  return Choose(
      flags, "filters",
      {{"none", {{kPolicyOption, kNoPolicy}}},
       filter("bloom", "bloomfilter:{}", BlockFormat::kBloom),
       filter("ribbon", "ribbonfilter:{}:-1", BlockFormat::kRibbon),
       filter("aleph", "alephfilter:{}"),
       filter("aleph-compact",
              "{{id=alephfilter;bits_per_key={};layout=compact}}",
              BlockFormat::kAlephCompact),
       filter("aleph-auto", "alephfilter:{}:auto"),
       filter("aleph-budget", "{{id=alephfilter;budget_bits_per_key={}}}"),
       filter(
           "aleph-ribbon-auto",
           "{{id=alephfilter;bits_per_key={};auto_rates=true;layout=ribbon}}",
           BlockFormat::kRibbon),
       filter("aleph-ribbon-budget",
              "{{id=alephfilter;budget_bits_per_key={};layout=ribbon}}",
              BlockFormat::kRibbon),
       {"ribbon-budget",
        {{kPolicyOption, RibbonThatTakes(bits)}},
        BlockFormat::kRibbon}},
      usual, FilterFromPolicy);
}

std::vector<Candidate> WithoutNone(const std::vector<Candidate>& filters) {
  std::vector<Candidate> kept;
  for (const Candidate& filter : filters) {
    if (filter.Policy() != kNoPolicy) kept.push_back(filter);
  }
  return kept;
}

std::vector<Candidate> TakeMemTables(Flags& flags, double entries,
                                     double write_buffer_bytes) {
  constexpr const char* kSkipList = "SkipListFactory";
  const auto ratio = [&](double bits) {
    return std::clamp(entries * bits / 8 / write_buffer_bytes,
                      kSmallestBloomRatio, kLargestBloomRatio);
  };
  return Choose(flags, "memtables",
                {MemTable("skiplist", kSkipList, 0),
                 MemTable("bloom-small", kSkipList, ratio(kSmallBloomBits)),
                 MemTable("bloom-tuned", kSkipList, ratio(kTunedBloomBits)),
                 MemTable("bloom-large", kSkipList, kLargestBloomRatio),
                 MemTable("aleph", kAlephMemTable, 0)},
                {},
                [](const std::string&) { return std::optional<Candidate>(); });
}

std::string CanonicalPolicy(const std::string& policy) {
  if (policy == kNoPolicy) return policy;
  return measure::Policy(policy).CanonicalText();
}

}  // namespace aleph::bench
