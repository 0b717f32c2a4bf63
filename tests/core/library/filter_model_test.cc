// Runs random sequences of every operation of the library's filter, and checks
// them against an exact multiset: membership, false-positive rate, memory, and
// the work done by each call.

#include <random>

#include "core/library/counting_filter.h"
#include "core/library/saved_filter.h"
#include "core/library/seal_filter.h"
#include "core/sealed/block_reader.h"
#include "tests/core/library/filter_util.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

// The fraction of all hashes that the filter's hash prefixes match.
double ExactRate(const CountingFilter& filter) {
  std::vector<std::pair<uint64_t, int>> starts;
  filter.table().ForEachPrefix([&](uint64_t prefix, uint64_t /*copies*/) {
    starts.emplace_back(FirstHash(prefix), Length(prefix));
  });
  std::sort(starts.begin(), starts.end());
  double rate = 0;
  uint64_t outer = 0;
  for (const auto& [first, length] : starts) {
    if (outer != 0 && Matches(outer, first)) continue;
    outer = MakePrefix(first, length);
    rate += std::ldexp(1, -length);
  }
  return rate;
}

// A filter and the exact list of its keys. One seed in five gives a filter with
// a target rate. The others have fingerprints so short that many entries are
// void. One seed in three also has keys chosen to collide.
class ModelledFilter {
 public:
  explicit ModelledFilter(uint64_t seed)
      : random_(seed),
        targeted_(seed % 5 == 0),
        crowding_(seed % 3 == 0),
        filter_(RandomFilter()) {}

  // Mostly inserts for the first two thirds of the turns, and then mostly
  // removes.
  void Run(int turns) {
    for (int turn = 0; turn < turns && !testing::Test::HasFailure(); ++turn) {
      const uint64_t roll = random_() % 1000;
      if (roll < (turn < turns * 2 / 3 ? 750U : 300U) || live_.empty()) {
        live_.push_back(NewHash());
        Metered([&] { filter_.Insert(live_.back()); });
      } else if (roll < 930) {
        RemoveOne();
      } else if (roll < 998) {
        Metered([&] {
          EXPECT_TRUE(filter_.Rejuvenate(live_[random_() % live_.size()]));
        });
      } else if (random_() % turns < 15'000) {
        RareOperation();
        CheckAll();
      }
      if (!live_.empty()) {
        EXPECT_TRUE(filter_.MayContain(live_[random_() % live_.size()]));
      }
    }
    CheckAll();
  }

  // Removes every key, and checks that no slot, zero slot or memory is left
  // over.
  void Drain() {
    while (!live_.empty()) RemoveOne();
    // On average a call may move a quarter of the largest pocket, and as much
    // again for resizing.
    EXPECT_LE(work_ / calls_, PackedPocket::kFullLoad / 2);
    filter_.Expand();
    EXPECT_EQ(filter_.Count(), 0U);
    VisitPockets(filter_.table().directory(), [](uint64_t /*range*/,
                                                 const PackedPocket& pocket) {
      EXPECT_EQ(pocket.size + pocket.counter_words + pocket.crowded, 0);
    });
    filter_.Shrink();
    EXPECT_LT(filter_.MemoryUsage(), 2500U);
    EXPECT_EQ(
        MeasuredRate(5000, [&](uint64_t h) { return filter_.MayContain(h); }),
        0);
  }

  uint64_t most_void() const { return most_void_; }

 private:
  template <typename Call>
  void Metered(const Call& call) {
    const uint64_t before = filter_.table().Work();
    call();
    const uint64_t work = filter_.table().Work() - before;
    // At worst a call resizes one pocket, widens another, and moves slots in
    // each of the 32 slot runs that a void prefix or the sweep reaches. A
    // crowded pocket may also be refilled from the overflow set.
    const uint64_t pockets = crowding_ ? 1000 : targeted_ ? 6 : 12;
    EXPECT_LE(work, pockets * PackedPocket::kFullLoad);
    work_ += work;
    ++calls_;
  }

  CountingFilter RandomFilter() {
    if (targeted_) return CountingFilter(kRate, random_() % 2 * 300'000);
    RegimeOptions options;
    options.regime = static_cast<Regime>(random_() % 4);
    options.fingerprint_bits = 1 + static_cast<int>(random_() % 3);
    options.initial_slots = 8 << random_() % 2;
    options.expansion_threshold = random_() % 2 == 0 ? 1 : 0.6;
    options.expected_keys = random_() % 100;
    options.corrected = false;
    return CountingFilter(options);
  }

  uint64_t NewHash() {
    const uint64_t roll = random_() % 10;
    if (roll == 0 && !live_.empty()) return live_[random_() % live_.size()];
    if (roll < 4 && crowding_) return random_() >> (4 << random_() % 4);
    return random_();
  }

  void RemoveOne() {
    std::swap(live_[random_() % live_.size()], live_.back());
    Metered([&] { EXPECT_TRUE(filter_.Remove(live_.back())); });
    live_.pop_back();
  }

  void RareOperation() {
    switch (random_() % 6) {
      case 0:
        filter_.Shrink();
        break;
      case 1:
        if (filter_.Stats().slots < 8 * live_.size()) filter_.Expand();
        break;
      case 2:
      case 3: {
        CountingFilter other = RandomFilter();
        for (uint64_t i = random_() % (2 << random_() % 9); i > 0; --i) {
          live_.push_back(NewHash());
          other.Insert(live_.back());
        }
        filter_.Merge(other);
        break;
      }
      case 4:
        filter_ = LoadFilter(SaveFilter(filter_));
        break;
      default: {
        const std::string block =
            SealFilter(filter_, 0.05, static_cast<Layout>(random_() % 2));
        const BlockReader reader(block);
        EXPECT_NE(reader.Kind(), BlockKind::kUnknown);
        EXPECT_EQ(
            Misses(live_, [&](uint64_t h) { return reader.MayContainHash(h); }),
            0U);
      }
    }
  }

  void CheckAll() {
    EXPECT_EQ(filter_.Count(), live_.size());
    EXPECT_EQ(Misses(live_, [&](uint64_t h) { return filter_.MayContain(h); }),
              0U);
    most_void_ = std::max(most_void_, filter_.Stats().void_slots);
    CheckRates();
    CheckMemoryAndQueryWork();
  }

  void CheckRates() const {
    constexpr uint64_t kProbes = 1000;
    const double exact = ExactRate(filter_);
    const double expected = filter_.ExpectedRate();
    const double measured = MeasuredRate(
        kProbes, [&](uint64_t h) { return filter_.MayContain(h); });
    EXPECT_NEAR(measured, exact,
                RateCeiling(exact, kProbes) - exact + 4.0 / kProbes);
    if (targeted_) {
      EXPECT_LE(exact, expected * (1 + 1e-9));
      EXPECT_LE(expected, kRate);
    }
    if (crowding_) return;
    // In a regime, ExpectedRate() assumes that entries overlap at random, which
    // is less accurate with few entries.
    const double slack =
        targeted_ ? 0.02 : 0.1 + 4 / std::sqrt(1.0 + live_.size());
    EXPECT_NEAR(expected, exact, slack * exact);
  }

  void CheckMemoryAndQueryWork() const {
    const PrefixTable& table = filter_.table();
    const auto entries = static_cast<double>(table.entries());
    const auto slots = static_cast<double>(filter_.Stats().slots);
    EXPECT_LE(slots, 32.0 * live_.size() + 2048);
    // With a target rate, a small filter's hash prefixes are long enough for
    // 300,000 keys, and deletes can leave a table emptier than growth does. A
    // regime needs memory for zero slots.
    double bits =
        targeted_ ? entries * (11 - std::log2(kRate) +
                               std::max(std::log2(4e5 / (entries + 1)), 0.0)) +
                        slots / 2
                  : 24 * entries + 6 * slots;
    bits +=
        20 * std::min(entries, static_cast<double>(live_.size()) - entries + 1);
    if (crowding_) bits += 512 * entries;
    EXPECT_LE(8.0 * filter_.MemoryUsage(), bits + 8 * 4000);
    if (crowding_) return;
    // No pocket is crowded, so a query reads just one slot run, of bounded
    // length.
    VisitPockets(table.directory(),
                 [](uint64_t /*range*/, const PackedPocket& pocket) {
                   EXPECT_EQ(pocket.crowded, 0);
                 });
  }

  static constexpr double kRate = 0.05;

  std::mt19937_64 random_;
  const bool targeted_;
  const bool crowding_;
  CountingFilter filter_;
  std::vector<uint64_t> live_;
  uint64_t most_void_ = 0;
  uint64_t work_ = 0;
  uint64_t calls_ = 0;
};

TEST(FilterModelTest, EverySequenceOfOperationsKeepsThePromises) {
  uint64_t seed = 0;
  int void_heavy_runs = 0;
  ForEachKernel([&] {
    for (int run = 0; run < 20; ++run) {
      SCOPED_TRACE(++seed);
      ModelledFilter model(seed);
      model.Run(15'000);
      model.Drain();
      void_heavy_runs += model.most_void() > 50 ? 1 : 0;
    }
  });
  EXPECT_GT(void_heavy_runs, static_cast<int>(seed) / 2);
}

// Enough keys for hash prefixes of several lengths, which are truncated when
// the table halves.
TEST(FilterModelTest, LargeFilterWithARateKeepsThePromises) {
  ModelledFilter model(5);
  model.Run(900'000);
  model.Drain();
}

// Removing keys that were never inserted may lose other keys, but must leave a
// filter that works.
TEST(FilterModelTest, RemovingKeysNeverInsertedKeepsItConsistent) {
  const RegimeOptions options = Options(Regime::kFixedWidth, 1, 8);
  CountingFilter filter(options);
  for (const uint64_t hash : Hashes(20'000)) filter.Insert(hash);
  uint64_t removed = 0;
  for (const uint64_t hash : Hashes(20'000, 1)) {
    removed += filter.Remove(hash) ? 1 : 0;
  }
  EXPECT_GT(removed, 1000U);
  EXPECT_EQ(filter.Count(), 20'000 - removed);

  const auto later = Hashes(100'000, 2);
  for (const uint64_t hash : later) filter.Insert(hash);
  EXPECT_EQ(Misses(later, [&](uint64_t h) { return filter.MayContain(h); }),
            0U);
}

TEST(FilterModelTest, TargetRateHoldsForEveryGenerationThatCanExist) {
  for (const double rate : {0.5, 0.01, 0.0075, 1e-3, 3e-5, 1e-7}) {
    for (const Schedule& schedule :
         {Schedule::ForRate(rate, 0), Schedule::ForRate(rate, 1 << 30),
          Schedule::ForRateInVersion1(rate)}) {
      double sum = 0;
      for (int j = 0; schedule.PrefixBits(j) < kMaxPrefixBits &&
                      schedule.AddressBits(j) <= Schedule::kMaxAddressBits;
           ++j) {
        sum += std::ldexp(schedule.Capacity(std::max(j - 1, 0)),
                          -schedule.PrefixBits(j));
      }
      EXPECT_LE(sum, rate);
    }
  }
}

}  // namespace
}  // namespace aleph::internal
