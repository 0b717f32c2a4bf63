// Pins a stored format, for the writer and the reader apart.
//
// The files in tests/golden never change. A writer that comes to choose other
// bytes gets new files, and the old ones stay for the reader.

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
  // Among the 10,000 keys that follow the present ones.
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
      ADD_FAILURE() << "the writer now gives " << path;
    }
  });
}

}  // namespace aleph::internal
