// Tests false-positive rates and sizes as means over many seeds. If one part in
// thousands could not be solved or stored, it would hardly affect a mean, so
// such parts are also counted.

#include "core/sealed/block_reader.h"
#include "core/sealed/layouts.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

// Counts the parts that match every hash, by querying each part.
uint64_t PartsThatMatchEverything(const std::string& block, double rate) {
  const BlockReader reader(block);
  const uint64_t parts = ReadTrailer(block).parts;
  const uint64_t span = kAllBits / parts;
  // A normal part matches all these probes with a probability of about 1e-15.
  const auto probes = static_cast<uint64_t>(2 + 35 / -std::log(2 * rate));
  uint64_t found = 0;
  for (uint64_t part = 0; part < parts; ++part) {
    uint64_t i = 0;
    while (i < probes && reader.MayContainHash(
                             part * span + NthHash(i, part + 7777) % span)) {
      ++i;
    }
    found += i == probes ? 1 : 0;
  }
  return found;
}

struct Means {
  double rate = 0;
  double bits_per_key = 0;
  uint64_t probes = 0;
  uint64_t failed_parts = 0;
  uint64_t over_plan = 0;  // Blocks larger than BuildPlan::bytes.
};

// Builds `seeds` blocks, each of different keys, and of `keys` keys give or
// take a quarter.
Means MeansOver(uint64_t seeds, uint64_t keys, double rate,
                std::optional<Layout> layout, uint64_t probes_each) {
  Means means;
  uint64_t hits = 0;
  uint64_t bytes = 0;
  uint64_t all_keys = 0;
  BlockBuilder builder({rate, layout});
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const auto hashes = Hashes(
        keys - keys / 4 + NthHash(seed, 5) % (keys / 2 + 1), seed + 100'000);
    for (const uint64_t hash : hashes) builder.Add(hash);
    const BuildPlan plan = builder.Plan();
    const std::string block(builder.Finish(plan).bytes);
    const BlockReader reader(block);
    EXPECT_EQ(
        Misses(hashes, [&](uint64_t h) { return reader.MayContainHash(h); }),
        0U)
        << seed;
    for (uint64_t i = 0; i < probes_each; ++i) {
      hits += reader.MayContainHash(NthHash(means.probes++, 9999)) ? 1 : 0;
    }
    means.failed_parts += PartsThatMatchEverything(block, std::min(rate, 0.45));
    means.over_plan += block.size() > plan.bytes ? 1 : 0;
    bytes += block.size();
    all_keys += hashes.size();
  }
  means.rate = static_cast<double>(hits) / static_cast<double>(means.probes);
  means.bits_per_key =
      8 * static_cast<double>(bytes) / static_cast<double>(all_keys);
  return means;
}

using RateTest = LayoutTest;
ALEPH_FOR_BOTH_LAYOUTS(RateTest);

void ExpectRatesHold(Layout layout, uint64_t effort) {
  for (const double rate : {0.15, 0.03, kBloom10Rate, 5e-4, 1e-6, 1e-9}) {
    for (const auto& [keys, seeds] : {std::pair<uint64_t, uint64_t>(4, 2000),
                                      {50, 2000},
                                      {200, 2000},
                                      {800, 500},
                                      {3500, 100},
                                      {30'000, 20}}) {
      SCOPED_TRACE(testing::Message() << keys << " keys at " << rate);
      const Means means =
          MeansOver(Seeds(effort * seeds), keys, rate, layout, 400'000 / seeds);
      EXPECT_EQ(means.failed_parts, 0U);
      EXPECT_LE(means.rate, RateCeiling(rate, means.probes));
      // 1 in 20 of the full sweep, which also bounds any part of it.
      EXPECT_LE(means.over_plan, effort * seeds / 20);
      // The rate must not be far below the target either, which would waste
      // space.
      if (keys >= 800 && rate >= kBloom10Rate) {
        EXPECT_GE(means.rate, (keys == 800 ? 0.8 : 0.85) * rate);
      }
    }
  }
}

TEST_P(RateTest, HoldsOverThousandsOfSeeds) { ExpectRatesHold(GetParam(), 1); }

// scripts/rates runs this.
TEST_P(RateTest, DISABLED_HoldsOverManyMoreSeeds) {
  ExpectRatesHold(GetParam(), 20);
}

// The lengths of the hash prefixes in the builder's table after `keys` keys.
// The first `oldest_keys` have `oldest_length` bits, and the keys of each later
// doubling have one bit more.
LengthCounts LengthsOfAFile(uint64_t keys, int oldest_length,
                            uint64_t oldest_keys) {
  LengthCounts lengths{};
  uint64_t before = 0;
  for (uint64_t until = oldest_keys; before < keys; until *= 2) {
    lengths[oldest_length++] = std::min(until, keys) - before;
    before = until;
  }
  return lengths;
}

TEST_P(RateTest, HugeFilesNeedNoWideList) {
  PlanOptions options;
  options.avoid_wide_list = true;
  const bool compact = GetParam() == Layout::kCompact;
  for (const uint64_t millions : {40, 100, 250, 500}) {
    const uint64_t keys = millions * 1'000'000;
    const BlockPlan plan =
        PlanBlock(LengthsOfAFile(keys, compact ? 40 : 32, 1 << 17), 21,
                  kBloom10Rate, GetParam(), options);
    EXPECT_EQ(plan.trailer.wide, 0U) << millions;
    EXPECT_LE(8.0 * plan.LikelyBytes() / keys, compact ? 7.0 : 9.15)
        << millions;
  }
}

// A scaled-down model of the oldest keys in a huge file.
TEST_P(RateTest, HoldsWhenAFewPrefixesSpanDozensOfCells) {
  PlanOptions options;
  options.avoid_wide_list = true;
  const bool compact = GetParam() == Layout::kCompact;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const std::vector<uint64_t> hashes = Hashes(60'000, seed);
    std::vector<uint64_t> prefixes;
    prefixes.reserve(hashes.size());
    for (const uint64_t hash : hashes) {
      prefixes.push_back(MakePrefix(hash, prefixes.size() >= 16 ? 40
                                          : compact             ? 21
                                                                : 19));
    }
    const std::string block =
        SealPrefixes(prefixes, kBloom10Rate, GetParam(), options);
    EXPECT_EQ(ReadTrailer(block).wide, 0U);
    EXPECT_GE(ReadTrailer(block).cell_bits, Length(prefixes[0]) + 5);
    const BlockReader reader(block);
    const auto matches = [&](uint64_t h) { return reader.MayContainHash(h); };
    ASSERT_EQ(Misses(hashes, matches), 0U);
    EXPECT_EQ(PartsThatMatchEverything(block, 0.02), 0U) << seed;
    EXPECT_LE(MeasuredRate(400'000, matches),
              RateCeiling(kBloom10Rate, 400'000));
  }
}

// `bloom` and `ribbon` are the bits per key of RocksDB's bloomfilter:10 and
// ribbonfilter:10:-1, as measured by aleph_micro's `small` cases.
TEST(SmallBlockTest, SmallerThanThePeers) {
  struct Case {
    uint64_t keys;
    double bloom;
    double ribbon;
  };
  for (const Case& c : {Case{50, 15.5, 15.5},
                        {200, 11.4, 9.17},
                        {800, 10.3, 7.6},
                        {3500, 10, 7.09}}) {
    EXPECT_LT(
        MeansOver(200, c.keys, kBloom10Rate, std::nullopt, 1).bits_per_key,
        c.bloom);
    EXPECT_LT(
        MeansOver(200, c.keys, kBloom10Rate, Layout::kCompact, 1).bits_per_key,
        c.ribbon);
  }
}

TEST(FewBitsTest, UnnamedLayoutIsSmallerThanBloomAtItsRate) {
  // Bloom's rates at 2 to 8 bits per key.
  int bits = 2;
  for (const double rate : {0.393, 0.237, 0.148, 0.093, 0.058, 0.036, 0.023}) {
    const Means means = MeansOver(4, 50'000, rate, std::nullopt, 100'000);
    EXPECT_LE(means.rate, RateCeiling(rate, means.probes));
    EXPECT_LT(means.bits_per_key, bits++);
  }
}

// A library filter's hash prefixes have many lengths, and a short one puts
// several cells in the same part.
TEST_P(RateTest, HoldsWithPrefixesOfMixedLengths) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    std::vector<uint64_t> hashes = Hashes(29'600, seed);
    std::vector<uint64_t> prefixes;
    double own_rate = 0;
    int length = 20;
    for (uint64_t i = 0; i < hashes.size(); ++i) {
      if (i == uint64_t{1280} << (length - 20)) ++length;
      prefixes.push_back(MakePrefix(hashes[i], length));
      own_rate += std::ldexp(1, -length);
    }
    const std::string block = SealPrefixes(prefixes, 0.002, GetParam());
    const BlockReader reader(block);
    const auto matches = [&](uint64_t h) { return reader.MayContainHash(h); };
    ASSERT_EQ(Misses(hashes, matches), 0U);
    EXPECT_EQ(PartsThatMatchEverything(block, 0.01), 0U) << seed;
    EXPECT_LE(MeasuredRate(100'000, matches),
              RateCeiling(0.002 + own_rate, 100'000))
        << seed;
  }
}

}  // namespace
}  // namespace aleph::internal
