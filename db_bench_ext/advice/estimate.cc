#include "db_bench_ext/advice/estimate.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/bloom_model.h"
#include "db_bench_ext/base/fail.h"

namespace aleph::bench {
namespace {

using internal::RateGoal;

// A saving of under 5% of the memory is within the estimate's own error.
constexpr double kLeastGain = 0.05;

double Tenths(double bits) { return std::round(10 * bits) / 10; }

double NearestBloomBits(double rate) {
  return internal::BloomBitsForRate(rate, /*slack_bits=*/0.05);
}

// The bits per key of the OPTIONS file if that is within `leeway` of `bits`,
// and otherwise `bits`.
double ConfiguredBitsIfNear(const FamilyOptions& options, double bits,
                            double leeway) {
  const double named = options.bits_per_key.value_or(bits);
  return std::abs(named - bits) <= leeway ? named : bits;
}

Proposal ProposeAuto(const TreeCosts& tree, double bits) {
  return {tree.Estimate(RateGoal::OfBloom(bits)),
          fmt::format("alephfilter:{}:auto", bits)};
}

Proposal ProposeBudget(const TreeCosts& tree, double keys, double bytes) {
  const double bits =
      std::clamp(Tenths(8 * bytes / keys), RateGoal::kLeastBudgetBits,
                 RateGoal::kMostBudgetBits);
  return {tree.Estimate(RateGoal::OfBudget(bits)),
          fmt::format("{{id=alephfilter;budget_bits_per_key={}}}", bits)};
}

// The files that both today's figures and the estimates cover: those that have
// a filter, or all if none has one.
std::vector<SurveyedFile> FilesToCompare(const SurveyedFamily& family,
                                         Caveats& caveats) {
  const bool filtered = BitsInUse(family).has_value();
  std::vector<SurveyedFile> files;
  for (const SurveyedFile& file : family.files) {
    if (file.keys == 0) continue;
    if (file.filter.bytes == 0 && family.options.last_level_unfiltered) {
      caveats.Add(family.name,
                  "left out, as optimize_filters_for_hits gives it no filter",
                  file.name);
    } else if (file.filter.bytes == 0 && filtered) {
      caveats.Add(family.name, "left out, as it has no filter", file.name);
    } else {
      files.push_back(file);
      if (file.keys_counted) continue;
      caveats.Add(family.name,
                  "keys are estimated from entries, which count old versions "
                  "and no prefixes",
                  file.name);
    }
  }
  return files;
}

}  // namespace

std::optional<double> BitsInUse(const SurveyedFamily& family) {
  double keys = 0;
  double matches = 0;
  double blocks = 0;
  double bytes = 0;
  bool only_bloom = true;
  for (const SurveyedFile& file : family.files) {
    if (file.filter.bytes == 0) continue;
    keys += file.keys;
    matches += file.keys * file.rate;
    blocks += file.filter.blocks;
    bytes += file.filter.bytes;
    only_bloom = only_bloom && file.FilterName() == "bloom";
  }
  if (keys == 0) return std::nullopt;
  // Each block may have been rounded up by one cache line. With rates by level,
  // the files' rates say nothing about the setting, so the OPTIONS file
  // decides.
  const FamilyOptions& options = family.options;
  const double leeway = options.rates_by_level
                            ? HUGE_VAL
                            : 0.5 + internal::kBloomLineBits * blocks / keys;
  // A legacy Bloom filter has a higher rate than its setting implies, so the
  // setting is taken from its size.
  const double bits = options.table.format_version < 5 && only_bloom
                          ? Tenths(8 * bytes / keys)
                          : NearestBloomBits(matches / keys);
  return std::clamp(ConfiguredBitsIfNear(options, bits, leeway),
                    internal::kLeastBloomBits, internal::kMostBloomBits);
}

std::optional<Advice> Advise(const SurveyedFamily& family, double usual_bits,
                             Caveats& caveats) {
  std::vector<SurveyedFile> files = FilesToCompare(family, caveats);
  if (files.empty()) return std::nullopt;
  Advice advice;
  advice.family = family.name;
  advice.files = files.size();
  std::map<std::string, double> keys_by_kind;
  for (const SurveyedFile& file : files) {
    advice.keys += file.keys;
    keys_by_kind[file.FilterName()] += file.keys;
  }
  // Ribbon and aleph write some blocks in a second format, so a family is named
  // after a filter that has most of its keys, and need not have all.
  advice.filter = "mixed";
  for (const auto& [kind, keys] : keys_by_kind) {
    if (keys > 0.75 * advice.keys) advice.filter = kind;
  }

  const TreeCosts tree(std::move(files), family.options);
  if (!tree.OrderKnown()) {
    caveats.Add(family.name,
                "bytes do not show the order of " + family.comparator +
                    ", so all files get one rate, and a lookup is taken to ask "
                    "every sorted run");
  }
  if (tree.Backlog()) {
    caveats.Add(
        family.name,
        "compactions are behind, so the gains look larger than they will be");
  }
  const Cost today = advice.today = tree.Today();
  if (today.bytes == 0) {
    advice.automatic = ProposeAuto(tree, usual_bits);
    advice.automatic.worthwhile = true;
    return advice;
  }

  // A quarter of a bit changes the rate by only a tenth. Within that, advise
  // the number that the user already has.
  const double bits =
      NearestBloomBits(today.wasted_reads / tree.FiltersAsked());
  advice.automatic =
      ProposeAuto(tree, ConfiguredBitsIfNear(family.options, bits, 0.25));
  advice.budget = ProposeBudget(tree, advice.keys, today.bytes);
  if (family.options.rates_by_level) {
    caveats.Add(family.name, "rates by level are in use already");
    return advice;
  }
  advice.automatic.worthwhile =
      advice.automatic.bytes < (1 - kLeastGain) * today.bytes;
  // 5% more memory would cut the wasted reads by about 25%, so that is the
  // least gain in reads that counts.
  advice.budget->worthwhile =
      advice.budget->wasted_reads < (1 - 5 * kLeastGain) * today.wasted_reads &&
      advice.budget->bytes < (1 + kLeastGain) * today.bytes;
  return advice;
}

}  // namespace aleph::bench
