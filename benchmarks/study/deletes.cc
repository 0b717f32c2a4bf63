// Measures the false negatives that deletes cause. StudyDeleteRule() compares
// two rules for which matching entry to remove, and StudyLostKeys() compares
// four kinds of filter.

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "benchmarks/study/baselines/bloom.h"
#include "benchmarks/study/baselines/cuckoo.h"
#include "benchmarks/study/experiments.h"
#include "core/library/counting_filter.h"

namespace aleph::study {
namespace {

constexpr int kDeleteSeeds = 20;
constexpr size_t kDeleteKeys = 2256;

// Models the incorrect delete rule, on a copy of a filter's hash prefixes. A
// delete removes the shortest matching entry that is not void (has fingerprint
// bits left), or a void one if nothing else matches. aleph removes the longest.
class ShortestFirst {
 public:
  explicit ShortestFirst(const internal::CountingFilter& filter)
      : address_bits_(__builtin_ctzll(filter.Stats().slots)) {
    filter.table().ForEachPrefix([&](uint64_t prefix, uint64_t copies) {
      while (copies-- > 0) prefixes_.insert(prefix);
    });
  }

  bool MayContain(uint64_t hash) const { return Find(hash) != prefixes_.end(); }
  bool Remove(uint64_t hash) {
    if (!MayContain(hash)) return false;
    prefixes_.erase(Find(hash));
    return true;
  }

 private:
  std::multiset<uint64_t>::const_iterator Find(uint64_t hash) const {
    auto found = prefixes_.end();
    for (int i = 1; i <= 64 && found == prefixes_.end(); ++i) {
      found =
          prefixes_.find(internal::MakePrefix(hash, (address_bits_ + i) % 64));
    }
    return found;
  }

  int address_bits_;
  std::multiset<uint64_t> prefixes_;
};

struct DeleteTrials {
  // Removes the first half of `hashes`, then queries the second half.
  template <typename F>
  void Run(F&& filter, const std::vector<uint64_t>& hashes) {
    const auto half = hashes.begin() + kDeleteKeys / 2;
    failed_removes.Add(std::count_if(hashes.begin(), half, [&](uint64_t hash) {
      return !filter.Remove(hash);
    }));
    lost.Add(std::count_if(half, hashes.end(), [&](uint64_t hash) {
      return !filter.MayContain(hash);
    }));
  }

  Trials lost;
  Trials failed_removes;
};

constexpr uint64_t kHeldKeys = 2000;
constexpr uint64_t kRemovedKeys = 1000;
constexpr uint64_t kQueriesAfterRemoval = 20'000;

struct Losses {
  // Remaining keys lost, and false positives, after removing half of the keys.
  Trials of_survivors;
  Trials false_positives;
  // Keys lost from a second filter, after removing keys that it never held.
  Trials from_absent_deletes;
};

template <typename MakeFilter>
Losses CountLosses(int trials, MakeFilter make) {
  Losses losses;
  for (uint64_t trial = 0; trial < static_cast<uint64_t>(trials); ++trial) {
    const Keys held = {trial, 0, kHeldKeys};
    auto halved = make();
    held.InsertInto(halved);
    Keys{trial, 0, kRemovedKeys}.RemoveFrom(halved);
    losses.of_survivors.Add(
        Keys{trial, kRemovedKeys, kHeldKeys}.MissedBy(halved));
    losses.false_positives.Add(
        kQueriesAfterRemoval -
        Absent(kQueriesAfterRemoval, trial).MissedBy(halved));

    auto misused = make();
    held.InsertInto(misused);
    Absent(kRemovedKeys, trial).RemoveFrom(misused);
    losses.from_absent_deletes.Add(held.MissedBy(misused));
  }
  return losses;
}

}  // namespace

void StudyDeleteRule(const Effort& /*effort*/, Report& report) {
  DeleteTrials longest;
  DeleteTrials shortest;
  for (int seed = 0; seed < kDeleteSeeds; ++seed) {
    // Three-bit fingerprints, so that many entries are void.
    internal::CountingFilter filter(
        OptionsFor(Regime::kFixedWidth, 3, 16, 0.8));
    std::mt19937_64 random(seed);
    std::vector<uint64_t> hashes(kDeleteKeys);
    std::generate(hashes.begin(), hashes.end(), std::ref(random));
    for (const uint64_t hash : hashes) filter.Insert(hash);
    // The published experiment ends just after the ninth expansion. This filter
    // is a few keys short of that, because it rounds its capacity down to a
    // whole number of keys at each size.
    while (filter.Stats().expansions < 9) filter.Expand();
    std::shuffle(hashes.begin(), hashes.end(), random);
    shortest.Run(ShortestFirst(filter), hashes);
    longest.Run(filter, hashes);
  }
  // The published figures are also sums over 20 seeds, with the same standard
  // error as these. The difference therefore has sqrt(2) times that error.
  const auto check = [&](Subject subject, const char* figure,
                         const Trials& trials, double published) {
    report.Check(subject, figure, kDeleteSeeds * trials.Mean(),
                 published == 0 ? Rule::Exactly(0)
                                : Rule::Near(published, 0,
                                             M_SQRT2 * kDeleteSeeds *
                                                 trials.ErrorOfMean()));
  };
  check(kAleph, "longest match: keys lost of 22,560", longest.lost, 0);
  check(kAleph, "longest match: failed deletes", longest.failed_removes, 0);
  check(kBaseline, "shortest match: keys lost of 22,560", shortest.lost, 536);
  check(kBaseline, "shortest match: failed deletes", shortest.failed_removes,
        238);
  report.EndSection("Which entry a delete removes");
}

void StudyLostKeys(const Effort& effort, Report& report) {
  constexpr BloomShape kShape = {16'384, 4};
  constexpr size_t kCuckooBuckets = 1024;
  constexpr double kAlephRate = 0.01;
  const auto bloom_with = [&](BloomShape shape) {
    return CountLosses(effort.trials, [shape] { return Bloom(shape); });
  };
  const Losses bloom = bloom_with(kShape);
  const Losses counting =
      CountLosses(effort.trials, [&] { return CountingBloom(kShape); });
  const Losses cuckoo =
      CountLosses(effort.trials, [&] { return CuckooFilter(kCuckooBuckets); });
  const Losses ours =
      CountLosses(effort.trials, [&] { return Filter(kAlephRate); });

  const auto check = [&](const std::string& figure, const Trials& trials,
                         double published, double theory) {
    report.Check(kBaseline, figure, trials.Mean(),
                 published == 0
                     ? Rule::Exactly(0)
                     : Rule::Near(published, 0, trials.ErrorAgainstOne())
                           .AndNear(theory, trials.ErrorOfMean()));
  };
  // The probability that none of 1,000 keys uses a given bit. That is both the
  // number of keys removed and the number that remain.
  const auto clear = [](BloomShape shape) {
    return std::exp(-1.0 * shape.hashes * kRemovedKeys / shape.cells);
  };
  for (const auto& [shape, published] :
       {std::pair{kShape, 638}, {{16'384, 6}, 903}, {{32'768, 4}, 396}}) {
    check(fmt::format("Bloom, {} bits, {} hashes: lost of 1,000", shape.cells,
                      shape.hashes),
          bloom_with(shape).of_survivors, published,
          kRemovedKeys * (1 - std::pow(clear(shape), shape.hashes)));
  }
  check("counting Bloom: lost of 1,000", counting.of_survivors, 0, 0);
  check("cuckoo: lost of 1,000", cuckoo.of_survivors, 0, 0);
  const double set = 1 - clear(kShape);
  check("Bloom: false positives in 20,000", bloom.false_positives, 14,
        kQueriesAfterRemoval * std::pow(set * (1 - set), kShape.hashes));
  check("counting Bloom: false positives in 20,000", counting.false_positives,
        42, kQueriesAfterRemoval * std::pow(set, kShape.hashes));
  // An absent key is compared with the keys in two buckets, and matches each
  // with probability 1/255.
  check("cuckoo: lost to 1,000 deletes of absent keys",
        cuckoo.from_absent_deletes, 15,
        2.0 * kRemovedKeys * kHeldKeys / kCuckooBuckets / 255);

  Filter sized(kAlephRate);
  Keys{measure::kPresent, 0, kHeldKeys}.InsertInto(sized);
  report.Check(kAleph, "lost of 1,000", ours.of_survivors.Mean(),
               Rule::Exactly(0));
  // Deleting an absent key removes an entry only if that key is a false
  // positive.
  const double expected_losses = sized.ExpectedRate() * kRemovedKeys;
  report.Check(kAleph, "lost to 1,000 deletes of absent keys",
               ours.from_absent_deletes.Mean(),
               Rule::AtMost(kAlephRate * kRemovedKeys, 1)
                   .AndNear(expected_losses,
                            std::sqrt(expected_losses / effort.trials)));
  const auto row = [](const char* name, uint64_t bits, const Losses& losses) {
    return std::vector<std::string>{
        name, std::to_string(bits),
        Fixed(losses.from_absent_deletes.Mean(), 1)};
  };
  report.Show({{"filter", "bits", "lost to 1,000 deletes of absent keys"},
               row("Bloom", Bloom(kShape).Bits(), bloom),
               row("counting Bloom", CountingBloom(kShape).Bits(), counting),
               row("cuckoo", CuckooFilter(kCuckooBuckets).Bits(), cuckoo),
               row("aleph", 8 * sized.MemoryUsage(), ours)});
  report.EndSection("Keys lost by deleting");
}

}  // namespace aleph::study
