// Tests the library's table against an exact multiset of hash prefixes, and the
// bit shifts that it uses.

#include "core/library/prefix_table.h"

#include <map>
#include <random>

#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

template <size_t kBytes>
void CheckMoves() {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::array<char, 256> before;
    for (char& byte : before) byte = static_cast<char>(random());
    const size_t by = 1 + random() % 56;
    const size_t from = 8 * kBytes + 56 + random() % 64;
    const size_t to = from + random() % (2 << random() % 10);
    const uint64_t fill = random() & LowBits(by);
    auto up = before;
    auto down = before;
    MoveBitsUp<kBytes>(up.data(), from, to, by, fill);
    MoveBitsDown<kBytes>(down.data(), from, to, by, fill);
    const auto bit = [](const auto& bytes, size_t i) -> uint64_t {
      return bytes[i / 8] >> i % 8 & 1;
    };
    for (size_t i = 0; i < 8 * before.size(); ++i) {
      uint64_t expected = bit(before, i);
      if (i >= from && i < to + by) {
        expected = i < from + by ? fill >> (i - from) & 1 : bit(before, i - by);
      }
      ASSERT_EQ(bit(up, i), expected) << round;
      expected = bit(before, i);
      if (i >= from - by && i < to) {
        expected =
            i >= to - by ? fill >> (i + by - to) & 1 : bit(before, i + by);
      }
      ASSERT_EQ(bit(down, i), expected) << round;
    }
  }
}

TEST(BitMovesTest, MoveTheirRangeAndNothingElse) {
  CheckMoves<16>();
  CheckMoves<32>();
}

class ModelledTable {
 public:
  // Hash prefixes have `shortest` to `longest` bits. Half of them begin with
  // `leading_zeros` zeros, so that they collide.
  ModelledTable(uint64_t seed, int shortest, int longest, int leading_zeros)
      : random_(seed),
        shortest_(shortest),
        longest_(longest),
        leading_zeros_(leading_zeros) {}

  void Add() {
    const int length =
        shortest_ + static_cast<int>(random_() % (longest_ - shortest_ + 1));
    uint64_t prefix =
        MakePrefix(random_() >> (random_() % 2 * leading_zeros_), length);
    if (random_() % 4 == 0 && !model_.empty()) prefix = Any();
    const uint64_t copies =
        random_() % 8 == 0 ? 1 + (random_() >> (20 + random_() % 44)) : 1;
    table_.Add(prefix, kMaxPrefixBits, copies, IfCovered::kAdd);
    model_[prefix] += copies;
  }

  void Remove() {
    const uint64_t prefix = Any();
    table_.Remove(prefix);
    if (--model_[prefix] == 0) model_.erase(prefix);
    ProbeAround(prefix);
  }

  void Run(int turns, int add_percent, int depth) {
    for (int turn = 0; turn < turns && !testing::Test::HasFailure(); ++turn) {
      static_cast<int>(random_() % 100) < add_percent || model_.empty()
          ? Add()
          : Remove();
      if (turn % 8 == 0) table_.Sweep(random_() % 64);
      if (turn % 8 == 0 && !model_.empty()) ProbeAround(Any());
      if (turn % 64 != 0 || turn < turns / 2) continue;
      const FlatDirectory& directory = table_.directory();
      if (directory.Depth() < depth) {
        table_.SplitNext(0);
      } else if (directory.Depth() > depth || directory.Resizing()) {
        table_.JoinNext(0, kMaxPrefixBits);
      }
    }
    std::vector<std::pair<const uint64_t, uint64_t>> held;
    table_.ForEachPrefix([&](uint64_t prefix, uint64_t copies) {
      held.emplace_back(prefix, copies);
    });
    EXPECT_TRUE(
        std::equal(held.begin(), held.end(), model_.begin(), model_.end()));
    EXPECT_EQ(table_.entries(), model_.size());
  }

 private:
  uint64_t Any() {
    const auto it =
        model_.lower_bound(random_() >> (random_() % 2 * leading_zeros_));
    return (it == model_.end() ? model_.begin() : it)->first;
  }

  void ProbeAround(uint64_t prefix) {
    for (const uint64_t hash : {FirstHash(prefix), FirstHash(prefix) - 1,
                                LastHash(prefix), LastHash(prefix) + 1}) {
      uint64_t longest = 0;
      for (int length = longest_; length >= shortest_ && longest == 0;
           --length) {
        if (model_.count(MakePrefix(hash, length)) != 0) {
          longest = MakePrefix(hash, length);
        }
      }
      ASSERT_EQ(table_.MayContain(hash), longest != 0);
      ASSERT_EQ(table_.LongestCover(MakePrefix(hash, kMaxPrefixBits)), longest);
    }
  }

  std::mt19937_64 random_;
  const int shortest_;
  const int longest_;
  const int leading_zeros_;
  PrefixTable table_;
  std::map<uint64_t, uint64_t> model_;
};

// The four phases overflow the first pocket and split it, join pockets until
// they overflow again, split them, and join them.
TEST(PrefixTableTest, SplitsAndJoinsKeepEveryAnswer) {
  uint64_t seed = 0;
  ForEachKernel([&] {
    for (const auto& [shortest, longest] :
         {std::pair{7, 13}, {10, 16}, {12, 24}, {24, 33}, {55, 63}}) {
      SCOPED_TRACE(++seed);
      ModelledTable table(seed, shortest, longest,
                          static_cast<int>(seed % 4 * seed % 13));
      table.Run(6000, 90, 5);
      table.Run(4000, 40, 0);
      table.Run(4000, 20, 4);
      table.Run(2000, 10, 1);
    }
  });
}

}  // namespace
}  // namespace aleph::internal
