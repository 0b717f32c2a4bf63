// Tests every kernel's Eliminate() and Substitute() against simple reference
// implementations.

#include <algorithm>
#include <array>
#include <bitset>
#include <random>

#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

struct Equations {
  std::vector<uint64_t> terms;
  std::vector<uint64_t> heads;
};

struct RunEliminate {
  template <typename Kernel>
  ALEPH_INLINE static void Run(Equations* equations, size_t count) {
    Kernel::Eliminate(equations->terms.data(), equations->heads.data(), count);
  }
};

// The reference for Eliminate(): textbook Gaussian elimination on full-width
// rows.
Equations PlainlyEliminated(Equations all, size_t count) {
  using Row = std::bitset<4096>;
  std::vector<Row> rows;
  const auto start = [&](size_t i) {
    return all.heads[i] % (uint64_t{1} << 32);
  };
  rows.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    rows.push_back(Row(all.terms[i]) << start(i));
  }
  for (size_t i = 0; i < count; ++i) {
    all.terms[i] = (rows[i] >> start(i)).to_ullong();
    if (all.terms[i] == 0) continue;
    const size_t pivot = start(i) + __builtin_ctzll(all.terms[i]);
    for (size_t k = i + 1; k < count; ++k) {
      if (!rows[k][pivot]) continue;
      rows[k] ^= rows[i];
      all.heads[k] ^= all.heads[i] - start(i);
    }
  }
  return all;
}

TEST(KernelTest, Eliminate) {
  std::mt19937_64 random(4);
  for (int round = 0; round < 600; ++round) {
    // Start rows advance by less than, about, or far more than one for each
    // equation. Some equations are repeats, and some have coefficients only in
    // their last four rows.
    const size_t count = random() % 150;
    const uint64_t most_gap = std::array<uint64_t, 4>{1, 2, 3, 24}[round % 4];
    Equations given;
    uint64_t start = 0;
    for (size_t i = 0; i < count; ++i) {
      const bool repeat = i > 0 && random() % 20 == 0;
      if (!repeat) start += random() % (most_gap + 1);
      given.terms.push_back(repeat ? given.terms.back()
                                   : random() << (random() % 40 == 0 ? 60 : 0));
      given.heads.push_back(random() << 32 | start);
    }
    given.terms.resize(count + PortableKernel::kPaddingEquations, 0);
    given.heads.resize(given.terms.size(), PortableKernel::kNoHead);
    const Equations expected = PlainlyEliminated(given, count);
    ForEachKernel([&] {
      Equations got = given;
      Dispatch<RunEliminate>()(&got, count);
      ASSERT_EQ(got.terms, expected.terms) << round;
      ASSERT_EQ(got.heads, expected.heads) << round;
    });
  }
}

struct RunSubstitute {
  template <typename Kernel>
  ALEPH_INLINE static void Run(const uint64_t* terms, const uint8_t* results,
                               uint64_t* columns, size_t count) {
    Kernel::Substitute(terms, results, columns, count);
  }
};

TEST(KernelTest, SubstituteSatisfiesEveryEquation) {
  ForEachKernel([] {
    std::mt19937_64 random(5);
    for (size_t round = 0; round < 200; ++round) {
      std::array<uint64_t, 64> terms{};
      std::array<uint8_t, 64> results{};
      for (size_t row = 0; row < 64; ++row) {
        if (random() % 16 == 0) continue;
        terms[row] = random() | 1;
        results[row] = static_cast<uint8_t>(random());
      }
      std::array<uint64_t, 8> next{};
      for (uint64_t& column : next) column = random();
      auto solved = next;
      const size_t count = 1 + round % 8;
      Dispatch<RunSubstitute>()(terms.data(), results.data(), solved.data(),
                                count);
      ASSERT_TRUE(
          std::equal(next.begin() + count, next.end(), solved.begin() + count));
      for (size_t c = 0; c < count; ++c) {
        const __uint128_t both = __uint128_t{next[c]} << 64 | solved[c];
        for (size_t row = 0; row < 64; ++row) {
          const auto window = static_cast<uint64_t>(both >> row);
          ASSERT_EQ(__builtin_parityll(window & (terms[row] | 1)),
                    results[row] >> c & 1);
        }
      }
    }
  });
}

}  // namespace
}  // namespace aleph::internal
