// Tests the study's textbook quotient filter, and that aleph's filter gives the
// same answers.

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

// Only 512 possible fingerprints, so that they repeat and all can be queried.
constexpr int kQuotientBits = 6;
constexpr int kRemainderBits = 3;
constexpr int kFingerprintBits = kQuotientBits + kRemainderBits;
constexpr size_t kSlots = size_t{1} << kQuotientBits;
constexpr uint64_t kFingerprints = uint64_t{1} << kFingerprintBits;

uint64_t HashOf(uint64_t fingerprint) {
  return fingerprint << (64 - kFingerprintBits);
}
uint64_t FingerprintOf(uint64_t hash) {
  return hash >> (64 - kFingerprintBits);
}

// Alternately fills a filter, until one slot is free, and drains it. After each
// insert or remove, calls `check` with the hash, whether it was inserted, and
// every fingerprint that the filter should then hold.
template <typename Check>
void Churn(uint64_t seed, QuotientFilter& filter, Check check) {
  std::mt19937_64 random(seed);
  std::vector<uint64_t> hashes;
  std::multiset<uint64_t> fingerprints;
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
      fingerprints.insert(FingerprintOf(hash));
    } else {
      ASSERT_TRUE(filter.Remove(hash));
      hashes.pop_back();
      fingerprints.erase(fingerprints.find(FingerprintOf(hash)));
    }
    check(hash, insert, fingerprints);
  }
}

// The only slot contents that the quotient filter's invariant allows for these
// fingerprints. Slot runs are in order of quotient and each is sorted. Each
// starts in its quotient's slot or, if that is taken, right after the previous
// slot run. The first pass finds how many slots wrap around the end of the
// table, and the second starts after those.
std::vector<QuotientFilter::Slot> OnlyValidLayout(
    const std::multiset<uint64_t>& fingerprints) {
  std::vector<QuotientFilter::Slot> slots;
  size_t spill = 0;
  for (int pass = 0; pass < 2; ++pass) {
    slots.assign(kSlots, {});
    size_t position = spill;
    size_t previous_home = kSlots;
    for (const uint64_t fingerprint : fingerprints) {
      const size_t home = fingerprint >> kRemainderBits;
      position = std::max(position, home);
      QuotientFilter::Slot& slot = slots[position % kSlots];
      slot.remainder = fingerprint % (1 << kRemainderBits);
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
    Churn(seed, filter, [&](uint64_t, bool, const auto& fingerprints) {
      EXPECT_EQ(Packed(filter.Slots()), Packed(OnlyValidLayout(fingerprints)));
      EXPECT_EQ(filter.Count(), fingerprints.size());
      most = std::max(most, fingerprints.size());
    });
  }
  EXPECT_EQ(most, kSlots - 1);
}

TEST(QuotientFilter, MatchesExactlyItsFingerprintsSoTheRateIsBounded) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    QuotientFilter filter(kQuotientBits, kRemainderBits);
    Churn(seed, filter, [&](uint64_t, bool, const auto& fingerprints) {
      double matched = 0;
      for (uint64_t fingerprint = 0; fingerprint < kFingerprints;
           ++fingerprint) {
        const bool answer = filter.MayContain(HashOf(fingerprint));
        ASSERT_EQ(answer, fingerprints.count(fingerprint) > 0) << fingerprint;
        matched += answer ? 1 : 0;
      }
      const double load = static_cast<double>(filter.Count()) / kSlots;
      EXPECT_LE(matched / kFingerprints, load / (1 << kRemainderBits));
    });
  }
}

TEST(QuotientFilter, AlephGivesTheSameAnswersWhileItGrows) {
  constexpr int kFirstBits = 3;
  for (uint64_t seed = 0; seed < 4; ++seed) {
    QuotientFilter filter(kQuotientBits, kRemainderBits);
    internal::CountingFilter ours(OptionsFor(Regime::kSacrifice,
                                             kFingerprintBits - kFirstBits,
                                             1 << kFirstBits, 0.8));
    int expansions = 0;
    Churn(seed, filter, [&](uint64_t hash, bool inserted, const auto&) {
      if (inserted) {
        ours.Insert(hash);
        expansions = std::max(expansions, ours.Stats().expansions);
      } else {
        ASSERT_TRUE(ours.Remove(hash));
      }
      for (uint64_t fingerprint = 0; fingerprint < kFingerprints;
           ++fingerprint) {
        const uint64_t query = HashOf(fingerprint) | hash >> kFingerprintBits;
        ASSERT_EQ(ours.MayContain(query), filter.MayContain(query))
            << fingerprint;
      }
    });
    EXPECT_GE(expansions, kQuotientBits - kFirstBits);
  }
}

TEST(QuotientFilter, RefusesToFillItsLastSlotOrRemoveAnAbsentHash) {
  QuotientFilter filter(kQuotientBits, kRemainderBits);
  for (size_t i = 1; i < kSlots; ++i) filter.Insert(HashOf(kFingerprints - 1));
  EXPECT_THROW(filter.Insert(HashOf(0)), std::length_error);
  EXPECT_FALSE(filter.Remove(HashOf(0)));
  EXPECT_EQ(filter.Count(), kSlots - 1);
  EXPECT_EQ(filter.Bits(), kSlots * (kRemainderBits + 3));
}

}  // namespace
}  // namespace aleph::study
