// Tests every kernel's word and slot operations against simple reference
// implementations, and tests the choice of kernel.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <random>

#include "core/table/prefix.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

struct CheckWordOperations {
  template <typename Kernel>
  ALEPH_INLINE static bool Run(uint64_t word) {
    uint64_t rank = 0;
    bool right = true;
    for (uint64_t bit = 0; bit < 64; ++bit) {
      if ((word >> bit & 1) == 0) continue;
      right = right && Kernel::Select(word, rank) == bit &&
              (rank > 0 || Kernel::TrailingZeros(word) == bit);
      ++rank;
    }
    return right && Kernel::PopCount(word) == rank &&
           Kernel::Parity(word) == rank % 2 &&
           (rank == 64 || Kernel::Select(word, rank) == 64) &&
           (rank > 0 || Kernel::TrailingZeros(word) == 64);
  }
};

struct CheckArrayOperations {
  template <typename Kernel>
  ALEPH_INLINE static bool Run(const uint64_t* words, uint64_t count) {
    const char* bytes = reinterpret_cast<const char*>(words);
    const uint32_t parities =
        Kernel::Parities(bytes, words[70], bytes + 8 * count, words[71], count);
    bool right = true;
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t terms =
          (words[i] & words[70]) ^ (words[count + i] & words[71]);
      right = right && (parities >> i & 1) == __builtin_popcountll(terms) % 2U;
    }
    return right && uint64_t{parities} >> count == 0;
  }
};

// `words` has 64 rows' terms, then their results, and then 8 columns.
struct CheckSubstitute {
  template <typename Kernel>
  ALEPH_INLINE static bool Run(const uint64_t* words, size_t count) {
    const auto* results = reinterpret_cast<const uint8_t*>(words + 64);
    const uint64_t* later_rows = words + 72;
    std::array<uint64_t, 8> columns;
    std::copy_n(later_rows, columns.size(), columns.begin());
    Kernel::Substitute(words, results, columns.data(), count);
    bool right =
        std::equal(columns.begin() + count, columns.end(), later_rows + count);
    for (size_t column = 0; column < count; ++column) {
      for (size_t row = 0; row < 64; ++row) {
        const uint64_t from_row =
            columns[column] >> row | later_rows[column] << 1 << (63 - row);
        right = right && __builtin_parityll(from_row & (words[row] | 1)) ==
                             (results[row] >> column & 1);
      }
    }
    return right;
  }
};

template <int kWidth>
struct CheckSlotOperations {
  template <typename Kernel>
  ALEPH_INLINE static bool Run(const char* window, size_t begin, size_t end,
                               uint64_t hash) {
    bool right = true;
    bool any = false;
    for (size_t i = 0; i < Kernel::kWindowBytes / kWidth; ++i) {
      const bool match = Matches(LoadSlot<kWidth>(window + kWidth * i), hash);
      any = any || (match && begin <= i && i < end);
      const uint64_t word = Kernel::template MatchSlots<kWidth>(
          Load<uint64_t>(window + kWidth * i / 8 * 8), hash);
      right = right && (word >> 8 * kWidth * i % 64 & LowBits(8 * kWidth)) ==
                           uint64_t{match} << (8 * kWidth - 1);
    }
    return right && Kernel::template AnySlotMatches<kWidth>(window, begin, end,
                                                            hash) == any;
  }
};

template <int kWidth>
void ExpectSlotOperationsRight() {
  constexpr size_t kSlots = PortableKernel::kWindowBytes / kWidth;
  std::mt19937_64 random(3);
  std::array<char, PortableKernel::kWindowBytes> window{};
  for (int round = 0; round < 20000; ++round) {
    const uint64_t hash = random();
    // Fill the window with hash prefixes of every length that differ from the
    // hash in one bit, and a few that match or are zero.
    for (size_t i = 0; i < kSlots; ++i) {
      const int length = 1 + static_cast<int>(random() % (8 * kWidth - 1));
      const uint64_t miss = kTopBit >> random() % length;
      const uint64_t kind = random() % 32;
      PutSlot<kWidth>(&window[kWidth * i],
                      kind == 0   ? 0
                      : kind == 1 ? MakePrefix(hash, length - 1)
                                  : MakePrefix(hash ^ miss, length));
    }
    const size_t begin = random() % kSlots;
    const size_t end = begin + 1 + random() % (kSlots - begin);
    ASSERT_TRUE(Dispatch<CheckSlotOperations<kWidth>>()(window.data(), begin,
                                                        end, hash))
        << round;
  }
}

TEST(KernelTest, SlotOperations) {
  ForEachKernel([] {
    ExpectSlotOperationsRight<2>();
    ExpectSlotOperationsRight<4>();
  });
}

TEST(KernelTest, WordOperations) {
  ForEachKernel([] {
    std::mt19937_64 random(1);
    EXPECT_TRUE(Dispatch<CheckWordOperations>()(0));
    EXPECT_TRUE(Dispatch<CheckWordOperations>()(kAllBits));
    for (int i = 0; i < 20000; ++i) {
      uint64_t word = random();
      for (int thin = i % 5; thin > 0; --thin) word &= random();
      ASSERT_TRUE(Dispatch<CheckWordOperations>()(i % 2 == 0 ? word : ~word))
          << i;
    }
  });
}

TEST(KernelTest, ArrayOperations) {
  ForEachKernel([] {
    std::mt19937_64 random(2);
    std::array<uint64_t, 72> words{};
    for (int i = 0; i < 5000; ++i) {
      for (uint64_t& word : words) word = random();
      ASSERT_TRUE(Dispatch<CheckArrayOperations>()(words.data(), 1 + i % 32))
          << i;
    }
  });
}

TEST(KernelTest, SubstitutionSatisfiesEveryEquation) {
  ForEachKernel([] {
    std::mt19937_64 random(4);
    std::array<uint64_t, 80> words{};
    for (size_t round = 0; round < 2000; ++round) {
      for (uint64_t& word : words) word = random() % 16 == 0 ? 0 : random() | 1;
      ASSERT_TRUE(Dispatch<CheckSubstitute>()(words.data(), 1 + round % 8))
          << round;
    }
  });
}

TEST(KernelTest, NoKernelRunsOnACpuThatLacksIt) {
  const auto best = [](Cpu cpu) {
    return AllKernels::kInfo[BestKernel(cpu)].name;
  };
  EXPECT_STREQ(best({}), "portable");
  EXPECT_STREQ(best({true, false}), "avx2");
  EXPECT_STREQ(best({true, true}), "avx2-pdep");
  EXPECT_STREQ(best({true, true, true}), "avx512");
  EXPECT_STREQ(best({false, false, false, true}), "neon");
  EXPECT_EQ(KernelNamed("avx2", {true, true}), BestKernel({true, false}));
  EXPECT_NE(KernelNamed("avx2-pdep", {true, false}), std::nullopt);
  EXPECT_EQ(KernelNamed("avx2", {}), std::nullopt);
  EXPECT_EQ(KernelNamed("avx512", {true, true}), std::nullopt);
  EXPECT_EQ(KernelNamed("neon", {true, true, true}), std::nullopt);
  EXPECT_EQ(KernelNamed("sse9", {true, false}), std::nullopt);
}

// The other tests silently leave out any kernel that this CPU cannot run. This
// one reports each such kernel as skipped.
using KernelExercised = testing::TestWithParam<KernelId>;
INSTANTIATE_TEST_SUITE_P(, KernelExercised,
                         testing::Range<KernelId>(0, AllKernels::kInfo.size()),
                         [](const testing::TestParamInfo<KernelId>& kernel) {
                           std::string name =
                               AllKernels::kInfo[kernel.param].name;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

struct NameOfKernel {
  template <typename Kernel>
  ALEPH_INLINE static const char* Run() {
    return Kernel::kName;
  }
};

TEST_P(KernelExercised, OnThisCpu) {
  const KernelInfo& kernel = AllKernels::kInfo[GetParam()];
  if (!kernel.runs_on(DetectCpu())) {
    GTEST_SKIP() << "this CPU cannot run the kernel " << kernel.name;
  }
  int runs = 0;
  ForEachKernel([&] {
    runs += std::string_view(Dispatch<NameOfKernel>()()) == kernel.name ? 1 : 0;
  });
  EXPECT_EQ(runs, 1);
}

TEST(KernelTest, EnvironmentChoosesTheKernel) {
  const char* name = std::getenv("ALEPH_KERNEL");
  EXPECT_EQ(ActiveKernel(),
            KernelNamed(name == nullptr ? "" : name, DetectCpu())
                .value_or(BestKernel(DetectCpu())));
  std::cout << "active kernel: " << ActiveKernelName() << "\n";
}

}  // namespace
}  // namespace aleph::internal
