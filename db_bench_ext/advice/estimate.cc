#include "db_bench_ext/advice/estimate.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/bloom_model.h"
#include "db_bench_ext/advice/faults.h"
#include "db_bench_ext/base/fail.h"

namespace aleph::bench {
namespace {

using internal::RateGoal;

// A saving of under 5% of the memory is within the estimate's own error.
constexpr double kLeastGain = 0.05;
// A moment is unusual if a lookup checks about a quarter more or fewer filters
// than it does over time. This is the logarithm of that ratio.
constexpr double kUnusualMoment = 0.22;

double Tenths(double bits) { return std::round(10 * bits) / 10; }

double NearestBloomBits(double rate) {
  return internal::BloomBitsForRate(rate, /*slack_bits=*/0.05);
}

// `named` if that is within `leeway` of `bits`, and otherwise `bits`.
double NamedIfNear(std::optional<double> named, double bits, double leeway) {
  return named && std::abs(*named - bits) <= leeway ? *named : bits;
}

// How far the filters' rate can be from that of their setting, in bits per key.
// Each block may have been rounded up by one cache line. With rates by level,
// the files' rates say nothing about the setting.
double Leeway(const SurveyedFamily& family) {
  if (family.options.policy.rates_by_level) return HUGE_VAL;
  double keys = 0;
  double blocks = 0;
  for (const SurveyedFile& file : family.files) {
    if (file.filter.bytes == 0) continue;
    keys += file.keys;
    blocks += file.filter.blocks;
  }
  return 0.5 + internal::kBloomLineBits * blocks / keys;
}

// Whether a filter that serves seeks could change what the family's scans
// return.
bool ScansAtRisk(const SurveyedFamily& family) {
  const NamedPolicy& policy = family.options.policy;
  if (!family.options.has_extractor) return false;
  if (!policy.known) return !BitsInUse(family);
  return !policy.filters_seeks ||
         (!policy.writes_filters && !BitsInUse(family));
}

Proposal ProposeAuto(const TreeCosts& tree, double bits, bool lookups_only) {
  return {tree.Estimate(RateGoal::OfBloom(bits)),
          lookups_only ? fmt::format("{{id=alephfilter;bits_per_key={};"
                                     "auto_rates=true;prefixes=false}}",
                                     bits)
                       : fmt::format("alephfilter:{}:auto", bits)};
}

Proposal ProposeBudget(const TreeCosts& tree, double bits, bool lookups_only) {
  bits =
      std::clamp(bits, RateGoal::kLeastBudgetBits, RateGoal::kMostBudgetBits);
  return {tree.Estimate(RateGoal::OfBudget(bits)),
          fmt::format("{{id=alephfilter;budget_bits_per_key={}{}}}", bits,
                      lookups_only ? ";prefixes=false" : "")};
}

// The files whose filters a lookup would check: all that have keys, but for
// those that optimize_filters_for_hits leaves unfiltered, unless that is all.
std::vector<SurveyedFile> FilesToCount(const SurveyedFamily& family,
                                       Caveats& caveats) {
  const auto counts = [&](const SurveyedFile& file) {
    return file.keys != 0 && !SkippedForHits(file, family);
  };
  const bool all_skipped = absl::c_none_of(family.files, counts);
  std::vector<SurveyedFile> files;
  for (const SurveyedFile& file : family.files) {
    if (file.keys == 0) continue;
    if (counts(file)) {
      files.push_back(file);
    } else if (all_skipped) {
      files.push_back(file);
      caveats.Add(family.name,
                  "optimize_filters_for_hits gives the last level no filter, "
                  "so the estimates hold only with that option off");
    } else {
      caveats.Add(family.name,
                  "left out, as optimize_filters_for_hits gives it no filter",
                  file.name);
    }
  }
  return files;
}

// The files that the sizes and the estimates cover: those that have a filter,
// or all if none has one.
std::vector<SurveyedFile> FilesToCompare(const SurveyedFamily& family,
                                         const std::vector<SurveyedFile>& all,
                                         Caveats& caveats) {
  const bool filtered = BitsInUse(family).has_value();
  std::vector<SurveyedFile> files;
  for (const SurveyedFile& file : all) {
    if (file.filter.bytes == 0 && filtered) {
      caveats.Add(family.name,
                  "it has no filter, so it counts only in today's wasted reads",
                  file.name);
      continue;
    }
    files.push_back(file);
    if (file.keys_counted) continue;
    caveats.Add(family.name,
                "keys are estimated from entries, which count old versions "
                "and no prefixes",
                file.name);
  }
  return files;
}

// Sets the name of the family's filter, and its numbers of files and keys.
Advice Described(const SurveyedFamily& family,
                 const std::vector<SurveyedFile>& files) {
  Advice advice;
  advice.family = family.name;
  advice.files = files.size();
  std::map<std::string, double> keys_by_kind;
  for (const SurveyedFile& file : files) {
    advice.keys += file.keys;
    advice.scan_filter_bytes += file.scan_filter_bytes;
    keys_by_kind[file.FilterName()] += file.keys;
  }
  // Ribbon and aleph write some blocks in a second format, so a family is named
  // after a filter that has most of its keys, and need not have all.
  advice.filter = "mixed";
  for (const auto& [kind, keys] : keys_by_kind) {
    if (keys > 0.75 * advice.keys) advice.filter = kind;
  }
  return advice;
}

void AddCaveats(const SurveyedFamily& family, const TreeCosts& tree,
                Caveats& caveats) {
  const FamilyOptions& options = family.options;
  const auto add_if = [&](bool applies, const std::string& text) {
    if (applies) caveats.Add(family.name, text);
  };
  add_if(!tree.OrderKnown(),
         "bytes do not show the order of " + family.comparator +
             ", so all files get one rate, and a lookup is taken to ask every "
             "sorted run");
  add_if(tree.Backlog(),
         "compactions are behind, so the gains look larger than they will be");
  add_if(options.policy.rates_by_level, "rates by level are in use already");
  add_if(options.policy.rates_by_level && !options.has_listener,
         "they would save more with listeners=alephlistener");
  add_if(options.table.format_version < 5,
         "Ribbon needs format_version=5 or later");
  add_if(ScansAtRisk(family),
         "it has a prefix extractor, and no filter for seeks. With one, a scan "
         "that goes on past its key prefix misses rows unless it sets "
         "total_order_seek. alephfilter's prefixes=false keeps scans as they "
         "are, and Bloom and Ribbon have no such option");
}

// `meant` is what the filters would cost if they all worked.
void MarkWorthwhile(const SurveyedFamily& family, const Cost& meant,
                    Advice& advice) {
  const NamedPolicy& policy = family.options.policy;
  advice.ribbon.in_use = policy.name == "ribbonfilter";
  advice.automatic.in_use = policy.rates_by_level && !policy.budget_bits;
  if (advice.budget) advice.budget->in_use = policy.budget_bits.has_value();
  if (policy.rates_by_level) return;

  const auto wrong_policy = [&](const SurveyedFile& file) {
    return StateOf(file, family, policy) == FilterState::kWrongPolicy;
  };
  const bool lacks_filters =
      meant.bytes == 0 || absl::c_any_of(family.files, wrong_policy);
  const auto saves = [&](const Proposal& proposal) {
    return proposal.bytes < (1 - kLeastGain) * meant.bytes;
  };
  advice.automatic.worthwhile = lacks_filters || saves(advice.automatic);
  advice.ribbon.worthwhile = !advice.ribbon.in_use && !ScansAtRisk(family) &&
                             (meant.bytes == 0 || saves(advice.ribbon));
  if (!advice.budget) return;
  // 5% more memory would cut the wasted reads by about 25%, so that is the
  // least gain in reads that counts.
  advice.budget->worthwhile =
      advice.budget->wasted_reads < (1 - 5 * kLeastGain) * meant.wasted_reads &&
      advice.budget->bytes < (1 + kLeastGain) * meant.bytes;
}

}  // namespace

std::optional<double> BitsInUse(const SurveyedFamily& family) {
  double keys = 0;
  double matches = 0;
  double bytes = 0;
  bool only_bloom = true;
  for (const SurveyedFile& file : family.files) {
    if (file.filter.bytes == 0) continue;
    keys += file.keys;
    matches += file.keys * file.rate;
    bytes += file.filter.bytes;
    only_bloom = only_bloom && file.FilterName() == "bloom";
  }
  if (keys == 0) return std::nullopt;
  // A legacy Bloom filter has a higher rate than its setting implies, so the
  // setting is taken from its size.
  const FamilyOptions& options = family.options;
  const double bits = options.table.format_version < 5 && only_bloom
                          ? Tenths(8 * bytes / keys)
                          : NearestBloomBits(matches / keys);
  return std::clamp(
      NamedIfNear(options.policy.bloom_bits, bits, Leeway(family)),
      internal::kLeastBloomBits, internal::kMostBloomBits);
}

std::optional<Advice> Advise(const SurveyedFamily& family, double usual_bits,
                             Caveats& caveats) {
  const FamilyOptions& options = family.options;
  std::vector<SurveyedFile> counted = FilesToCount(family, caveats);
  std::vector<SurveyedFile> compared = FilesToCompare(family, counted, caveats);
  if (compared.empty()) return std::nullopt;
  Advice advice = Described(family, compared);
  for (SurveyedFile& file : counted) file.rate = RateToday(file, family);
  advice.today = TreeCosts(std::move(counted), options).Today();
  const TreeCosts tree(std::move(compared), options);
  const Cost meant = tree.Today();
  if (!options.HasFilterKeys()) {
    caveats.Add(family.name,
                "whole_key_filtering is false and there is no prefix "
                "extractor, so these options put nothing in a filter");
    advice.filterable = false;
    advice.automatic.wasted_reads = tree.FiltersAsked();
    advice.ribbon.wasted_reads = tree.FiltersAsked();
    return advice;
  }
  AddCaveats(family, tree, caveats);

  double bits = options.policy.bloom_bits.value_or(usual_bits);
  if (meant.bytes != 0) {
    bits =
        NamedIfNear(options.policy.bloom_bits ? options.policy.bloom_bits
                                              : BitsInUse(family),
                    NearestBloomBits(meant.wasted_reads / tree.FiltersAsked()),
                    Leeway(family));
  }
  const bool lookups_only = ScansAtRisk(family);
  advice.automatic = ProposeAuto(tree, bits, lookups_only);
  advice.ribbon = {tree.EstimateRibbon(bits), RibbonPolicy(bits)};
  if (meant.bytes != 0) {
    advice.budget = ProposeBudget(tree,
                                  options.policy.budget_bits.value_or(
                                      Tenths(8 * meant.bytes / advice.keys)),
                                  lookups_only);
    const double usually = tree.FiltersUsuallyAsked();
    if (tree.Level0Empty() ||
        std::abs(std::log(usually / tree.FiltersAsked())) > kUnusualMoment) {
      advice.usual_bloom_reads = usually * internal::BloomRate(bits);
    }
  }
  MarkWorthwhile(family, meant, advice);
  return advice;
}

}  // namespace aleph::bench
