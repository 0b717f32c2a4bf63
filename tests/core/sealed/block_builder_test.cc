// Tests BlockBuilder: reuse, limits, size estimates, and its handling of failed
// allocations and corrupted memory.

#include "core/builder/block_builder.h"

#include "core/sealed/block_reader.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

void AddAll(BlockBuilder& builder, uint64_t count) {
  for (uint64_t i = 0; i < count; ++i) builder.Add(NthHash(i));
}

using BlockBuilderTest = LayoutTest;
ALEPH_FOR_BOTH_LAYOUTS(BlockBuilderTest);

TEST_P(BlockBuilderTest, RemembersNothingAfterFinish) {
  TestMemory memory;
  BlockBuilder builder({0.01, GetParam(), false, &memory});
  for (const uint64_t count : {5000, 0, 1, 70, 5000}) {
    AddAll(builder, count);
    EXPECT_EQ(builder.Count(), count);
    EXPECT_TRUE(builder.Finish().bytes ==
                BuildBlock(Hashes(count), 0.01, GetParam()));
    EXPECT_EQ(builder.Count(), 0U);
    EXPECT_EQ(memory.live(), 0U);
  }
}

// For comparison, keeping a whole hash for each key would take 8 bytes.
TEST_P(BlockBuilderTest, HoldsAFewBytesPerKey) {
  for (const uint64_t count : {100'000, 131'200, 262'300, 1'000'000}) {
    TestMemory memory;
    BlockBuilder builder({kBloom10Rate, GetParam(), false, &memory});
    AddAll(builder, count);
    builder.Finish();
    EXPECT_LE(static_cast<double>(memory.peak()) / static_cast<double>(count),
              GetParam() == Layout::kCompact ? 7.5 : 3.7)
        << count;
  }
}

// The block's buffer adds no resident memory if malloc can place it in what
// sealing has freed. That takes allocations that were made one after another.
TEST_P(BlockBuilderTest, SealingFreesOneStretchThatCanHoldTheBlock) {
  for (const auto& [rate, count] :
       {std::pair{kBloom10Rate, 1'600'000}, std::pair{4e-3, 1'000'000},
        std::pair{2e-4, 1'050'000}, std::pair{2e-4, 1'300'000}}) {
    TestMemory memory;
    BlockBuilder builder({rate, GetParam(), false, &memory});
    AddAll(builder, count);
    const BuildPlan plan = builder.Plan();
    const auto table = memory.given();
    const Block block = builder.Finish(plan);

    // Sealing frees its own memory only after it has allocated the buffer.
    std::vector<bool> freed(table.size());
    for (const void* address : memory.freed()) {
      const auto found =
          std::find_if(table.begin(), table.end(),
                       [&](const auto& one) { return one.first == address; });
      if (found == table.end()) break;
      freed[found - table.begin()] = true;
    }
    size_t stretch = 0;
    for (size_t i = table.size(); i > 0 && freed[i - 1]; --i) {
      stretch += table[i - 1].second;
    }
    EXPECT_GE(stretch, block.bytes.size()) << rate << " " << count;
  }
}

TEST_P(BlockBuilderTest, AnyFailedAllocationGivesABlockThatMatchesEverything) {
  for (int fail_at = 0;; ++fail_at) {
    TestMemory memory(fail_at);
    BlockBuilder builder({0.01, GetParam(), false, &memory});
    AddAll(builder, 9000);
    EXPECT_EQ(builder.Count(), 9000U);
    const Block block = builder.Finish();
    if (!memory.Refused()) {
      EXPECT_EQ(block.outcome, Outcome::kOk);
      EXPECT_GT(fail_at, 10);
      return;
    }
    EXPECT_EQ(block.outcome, Outcome::kOutOfMemory);
    EXPECT_EQ(BlockReader(block.bytes).Kind(), BlockKind::kMatchAll);
    AddAll(builder, 100);
    EXPECT_EQ(builder.Finish().outcome, Outcome::kOk);
  }
}

// A builder with Options::verify keeps its table, so it writes directly to the
// block's buffer instead of using RecyclingOutput.
TEST_P(BlockBuilderTest, SealsTheSameBytesThroughTheTablesOwnMemory) {
  for (const double rate : {0.1, 0.01, 1e-9}) {
    BlockBuilder recycling({rate, GetParam()});
    BlockBuilder in_place({rate, GetParam(), true});
    for (BlockBuilder* builder : {&recycling, &in_place}) {
      AddAll(*builder, 270'000);
      for (const uint64_t hash : CollidingHashes(50'000, 4)) builder->Add(hash);
    }
    EXPECT_TRUE(recycling.Finish().bytes == in_place.Finish().bytes) << rate;
  }
}

TEST_P(BlockBuilderTest, AFailedAllocationWhileSealingMatchesEverything) {
  // With no keys in the first quarter of the hashes, there are no chunks to
  // recycle for that quarter of the block, so sealing has to allocate.
  const auto add = [](BlockBuilder& builder) {
    for (const uint64_t hash : Hashes(200'000)) {
      if (hash >> 62 != 0) builder.Add(hash);
    }
    return builder.Plan();
  };
  TestMemory counter;
  BlockBuilder counted({1e-4, GetParam(), false, &counter});
  const BuildPlan plan = add(counted);
  const size_t before = counter.given().size();
  EXPECT_EQ(counted.Finish(plan).outcome, Outcome::kOk);
  ASSERT_GE(counter.given().size(), before + 2);
  for (size_t at = before; at < std::min(counter.given().size(), before + 5);
       ++at) {
    TestMemory memory(static_cast<int>(at));
    BlockBuilder builder({1e-4, GetParam(), false, &memory});
    const Block block = builder.Finish(add(builder));
    EXPECT_EQ(block.outcome, Outcome::kOutOfMemory);
    EXPECT_EQ(BlockReader(block.bytes).Kind(), BlockKind::kMatchAll);
  }
}

TEST_P(BlockBuilderTest, PastTheKeyLimitEverythingMatches) {
  BlockBuilder builder({0.01, GetParam(), false, &Heap(), 1000});
  AddAll(builder, 1000);
  EXPECT_EQ(builder.Finish().outcome, Outcome::kOk);
  AddAll(builder, 1001);
  const Block block = builder.Finish();
  EXPECT_EQ(block.outcome, Outcome::kTooManyKeys);
  EXPECT_TRUE(BlockReader(block.bytes).MayContain("anything"));
}

TEST_P(BlockBuilderTest, FitsAGivenSize) {
  for (const uint64_t count : {3500, 80'000}) {
    for (const double scale : {0.8, 0.95, 1.1, 1.25}) {
      BlockBuilder builder({0.01, GetParam()});
      AddAll(builder, count);
      const BuildPlan natural = builder.Plan();
      const auto bytes =
          static_cast<size_t>(scale * static_cast<double>(natural.bytes));
      const BuildPlan plan = builder.PlanWithin(bytes, natural);
      const double promised = plan.block.rate;
      const Block block = builder.Finish(plan);
      EXPECT_LE(block.bytes.size(), bytes);
      EXPECT_GE(block.bytes.size(), bytes * 9 / 10);
      EXPECT_EQ(block.rate, promised);
      EXPECT_EQ((promised < 0.01), (scale > 1));
      const BlockReader reader(block.bytes);
      const auto matches = [&](uint64_t h) { return reader.MayContainHash(h); };
      EXPECT_EQ(Misses(Hashes(count), matches), 0U);
      EXPECT_NEAR(MeasuredRate(300'000, matches), promised, promised / 5);
    }
  }
}

TEST_P(BlockBuilderTest, LandsCloseUnderASizeFarFromItsOwn) {
  for (const uint64_t count : {50, 200, 800, 3500, 40'000}) {
    for (const uint64_t bits : {7, 10, 13, 18}) {
      BlockBuilder builder({0.001, GetParam()});
      AddAll(builder, count);
      const size_t bytes = 20 + count * bits / 8;
      const BuildPlan plan = builder.PlanWithin(bytes, builder.Plan());
      EXPECT_LE(plan.block.LikelyBytes(), bytes) << count << " " << bits;
      // The sizes of the smallest blocks come in steps of one whole bit per
      // key.
      EXPECT_GE(plan.block.LikelyBytes() +
                    std::max(bytes / 40, std::min<size_t>(count / 8 + 2, 32)),
                bytes)
          << count << " " << bits;
    }
  }
}

TEST(UnnamedLayoutTest, FewBytesTakeTheCompactLayout) {
  BlockBuilder builder({0.01, std::nullopt});
  AddAll(builder, 8000);
  const BuildPlan natural = builder.Plan();
  EXPECT_EQ(natural.layout, Layout::kQuotient);
  EXPECT_EQ(builder.PlanWithin(8500, natural).layout, Layout::kQuotient);
  const BuildPlan plan = builder.PlanWithin(3000, natural);
  EXPECT_EQ(plan.layout, Layout::kCompact);
  EXPECT_LE(builder.Finish(plan).bytes.size(), 3000U);
}

TEST_P(BlockBuilderTest, EstimatesAreClose) {
  const BlockBuilder builder({0.01, GetParam()});
  for (const uint64_t count : {3500, 200'000}) {
    const auto bytes =
        static_cast<double>(BuildBlock(Hashes(count), 0.01, GetParam()).size());
    const size_t estimate = builder.EstimateBytes(count);
    EXPECT_NEAR(estimate, bytes, bytes * 0.03);
    EXPECT_NEAR(builder.EstimateKeys(estimate), count, 2);
    EXPECT_NEAR(builder.EstimateRate(count, estimate + count / 8), 0.005, 1e-4);
  }
  EXPECT_EQ(builder.EstimateKeys(0), 0U);
}

TEST_P(BlockBuilderTest, VerifyPassesASoundBlockAndFailsADamagedOne) {
  BlockBuilder builder({0.01, GetParam(), true});
  // Enough keys to pass the expansion at which slots become narrower, plus
  // repeats and collisions.
  AddAll(builder, 70'000);
  for (int i = 0; i < 2000; ++i) builder.Add(NthHash(i % 2));
  for (const uint64_t hash : CollidingHashes(2000, 20)) builder.Add(hash);
  const Block sound = builder.Finish();
  EXPECT_EQ(sound.outcome, Outcome::kOk);
  EXPECT_TRUE(builder.Verify(sound.bytes));

  for (const size_t from_end : {1, 12, 2000}) {
    AddAll(builder, 5000);
    std::string block(builder.Finish().bytes);
    block[block.size() - from_end] ^= 0x11;
    EXPECT_FALSE(builder.Verify(block)) << from_end;
  }
}

TEST_P(BlockBuilderTest, NoticesAFlippedBitInItsTable) {
  TestMemory memory;
  BlockBuilder builder({0.01, GetParam(), true, &memory});
  AddAll(builder, 3000);
  // Allocation 0 is the pool's list of allocations, and allocation 1 has the
  // first chunks, after a 16-byte header. Byte 59 is in the first chunk's last
  // slot, and slots are filled last first.
  memory.given().at(1).first[16 + 59] ^= 0x10;
  AddAll(builder, 70'000);
  const Block block = builder.Finish();
  EXPECT_EQ(block.outcome, Outcome::kCorrupt);
  EXPECT_EQ(BlockReader(block.bytes).Kind(), BlockKind::kMatchAll);
}

}  // namespace
}  // namespace aleph::internal
