#include "benchmarks/study/baselines/quotient_filter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "benchmarks/study/experiments.h"
#include "core/library/counting_filter.h"

namespace aleph::study {
namespace {

// Few enough fingerprints that they repeat, and that all can be queried.
constexpr int kQuotientBits = 6;
constexpr int kRemainderBits = 3;
constexpr int kPrintBits = kQuotientBits + kRemainderBits;
constexpr size_t kSlots = size_t{1} << kQuotientBits;
constexpr uint64_t kPrints = uint64_t{1} << kPrintBits;

uint64_t HashOf(uint64_t print) { return print << (64 - kPrintBits); }
uint64_t PrintOf(uint64_t hash) { return hash >> (64 - kPrintBits); }

// Fills and drains a filter several times over, up to its last free slot.
// After each operation `check` gets the hash, whether it was inserted, and
// every fingerprint that the filter should now hold.
template <typename Check>
void Churn(uint64_t seed, QuotientFilter& filter, Check check) {
  std::mt19937_64 random(seed);
  std::vector<uint64_t> hashes;
  std::multiset<uint64_t> prints;
  for (int turn = 0; turn < 600 && !testing::Test::HasFailure(); ++turn) {
    const uint64_t insert_percent = turn / 150 % 2 == 0 ? 80 : 25;
    const bool insert = hashes.empty() || (hashes.size() < kSlots - 1 &&
                                           random() % 100 < insert_percent);
    if (insert) {
      hashes.push_back(random());
    } else {
      std::swap(hashes[random() % hashes.size()], hashes.back());
    }
    const uint64_t hash = hashes.back();
    if (insert) {
      filter.Insert(hash);
      prints.insert(PrintOf(hash));
    } else {
      ASSERT_TRUE(filter.Remove(hash));
      hashes.pop_back();
      prints.erase(prints.find(PrintOf(hash)));
    }
    check(hash, insert, prints);
  }
}

// The invariant leaves one layout for a multiset: runs in order of quotient,
// each sorted, and each at its home or else straight after the run before. The
// second lap starts from what the first one spilled past the table's end.
std::vector<QuotientFilter::Slot> OnlyValidLayout(
    const std::multiset<uint64_t>& prints) {
  std::vector<QuotientFilter::Slot> slots;
  size_t spill = 0;
  for (int lap = 0; lap < 2; ++lap) {
    slots.assign(kSlots, {});
    size_t position = spill;
    size_t previous_home = kSlots;
    for (const uint64_t print : prints) {
      const size_t home = print >> kRemainderBits;
      position = std::max(position, home);
      QuotientFilter::Slot& slot = slots[position % kSlots];
      slot.remainder = print % (1 << kRemainderBits);
      slot.continuation = home == previous_home ? 1 : 0;
      slot.shifted = position++ != home ? 1 : 0;
      slots[home].occupied = 1;
      previous_home = home;
    }
    spill = std::max(position, kSlots) - kSlots;
  }
  return slots;
}

std::vector<int> Packed(const std::vector<QuotientFilter::Slot>& slots) {
  std::vector<int> packed;
  packed.reserve(slots.size());
  for (const QuotientFilter::Slot& slot : slots) {
    packed.push_back(slot.remainder << 3 | slot.occupied << 2 |
                     slot.continuation << 1 | slot.shifted);
  }
  return packed;
}

TEST(QuotientFilter, KeepsItsInvariantThroughInsertsAndRemoves) {
  size_t most = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    QuotientFilter filter(kQuotientBits, kRemainderBits);
    Churn(seed, filter, [&](uint64_t, bool, const auto& prints) {
      EXPECT_EQ(Packed(filter.Slots()), Packed(OnlyValidLayout(prints)));
      EXPECT_EQ(filter.Count(), prints.size());
      most = std::max(most, prints.size());
    });
  }
  EXPECT_EQ(most, kSlots - 1);
}

TEST(QuotientFilter, MatchesExactlyItsFingerprintsSoTheRateIsBounded) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    QuotientFilter filter(kQuotientBits, kRemainderBits);
    Churn(seed, filter, [&](uint64_t, bool, const auto& prints) {
      double matched = 0;
      for (uint64_t print = 0; print < kPrints; ++print) {
        const bool answer = filter.MayContain(HashOf(print));
        ASSERT_EQ(answer, prints.count(print) > 0) << print;
        matched += answer ? 1 : 0;
      }
      const double load = static_cast<double>(filter.Count()) / kSlots;
      EXPECT_LE(matched / kPrints, load / (1 << kRemainderBits));
    });
  }
}

TEST(QuotientFilter, AlephGivesTheSameAnswersWhileItGrows) {
  constexpr int kFirstBits = 3;
  for (uint64_t seed = 0; seed < 4; ++seed) {
    QuotientFilter filter(kQuotientBits, kRemainderBits);
    internal::CountingFilter ours(OptionsFor(
        Regime::kSacrifice, kPrintBits - kFirstBits, 1 << kFirstBits, 0.8));
    int expansions = 0;
    Churn(seed, filter, [&](uint64_t hash, bool inserted, const auto&) {
      if (inserted) {
        ours.Insert(hash);
        expansions = std::max(expansions, ours.Stats().expansions);
      } else {
        ASSERT_TRUE(ours.Remove(hash));
      }
      for (uint64_t print = 0; print < kPrints; ++print) {
        const uint64_t query = HashOf(print) | hash >> kPrintBits;
        ASSERT_EQ(ours.MayContain(query), filter.MayContain(query)) << print;
      }
    });
    EXPECT_GE(expansions, kQuotientBits - kFirstBits);
  }
}

TEST(QuotientFilter, RefusesToFillItsLastSlotOrRemoveAStranger) {
  QuotientFilter filter(kQuotientBits, kRemainderBits);
  for (size_t i = 1; i < kSlots; ++i) filter.Insert(HashOf(kPrints - 1));
  EXPECT_THROW(filter.Insert(HashOf(0)), std::length_error);
  EXPECT_FALSE(filter.Remove(HashOf(0)));
  EXPECT_EQ(filter.Count(), kSlots - 1);
  EXPECT_EQ(filter.Bits(), kSlots * (kRemainderBits + 3));
}

}  // namespace
}  // namespace aleph::study
