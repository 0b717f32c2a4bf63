// Helpers that check a stored format against the files in tests/golden,
// separately for the writer and the reader.
//
// Those files never change. If the writer changes to produce other bytes, it
// gets new files, and the old ones stay to test the reader.

#pragma once

#include <fstream>
#include <iterator>

#include "aleph/filter.h"
#include "tests/core/test_util.h"

namespace aleph::internal {

inline std::string GoldenBytes(const std::string& name) {
  std::ifstream in(ALEPH_GOLDEN_DIR "/" + name, std::ios::binary);
  EXPECT_TRUE(in.good()) << name;
  return {std::istreambuf_iterator<char>(in), {}};
}

struct Golden {
  const char* name;
  uint64_t keys;
  // Null for a file that only earlier releases wrote.
  std::string (*write)(uint64_t keys);
  // How many of the 10,000 keys after the inserted ones match.
  int false_positives;
};

template <typename AnyFilter>
void ExpectGoldenAnswers(const Golden& golden, const AnyFilter& filter) {
  int false_positives = 0;
  for (uint64_t i = 0; i < golden.keys + 10'000; ++i) {
    const bool match = filter.MayContain(Key(i));
    ASSERT_TRUE(match || i >= golden.keys) << golden.name << " lost key " << i;
    false_positives += match && i >= golden.keys ? 1 : 0;
  }
  EXPECT_EQ(false_positives, golden.false_positives) << golden.name;
}

inline void ExpectGoldenBytes(const std::vector<Golden>& files) {
  ForEachKernel([&] {
    for (const Golden& golden : files) {
      if (golden.write == nullptr) continue;
      const std::string bytes = golden.write(golden.keys);
      if (bytes == GoldenBytes(golden.name)) continue;
      const std::string path = testing::TempDir() + golden.name;
      std::ofstream(path, std::ios::binary) << bytes;
      ADD_FAILURE() << "the writer gives other bytes, saved in " << path;
    }
  });
}

}  // namespace aleph::internal
