// Builds and queries filter blocks through RocksDB's own interface.

#pragma once

#include <rocksdb/convenience.h>
#include <rocksdb/table.h>

#include <memory>
#include <string>

#include "plugin/compat/filter_bits.h"
#include "tests/plugin/support/database.h"

namespace aleph::test {

// A filter policy made from an option string, with the table options and
// context that are passed to its builders.
struct Policy {
  explicit Policy(const std::string& text) {
    Require(RegisterPlugin());
    Require(rocks::FilterPolicy::CreateFromString({}, text, &policy));
    // Set explicitly, because the default differs between RocksDB releases.
    table.optimize_filters_for_memory = false;
  }

  std::unique_ptr<rocks::FilterBitsBuilder> NewBuilder() const {
    return std::unique_ptr<rocks::FilterBitsBuilder>(
        policy->GetBuilderWithContext(context));
  }

  // `block` must outlive the reader.
  std::unique_ptr<rocks::FilterBitsReader> NewReader(
      const rocks::Slice& block) const {
    return std::unique_ptr<rocks::FilterBitsReader>(
        policy->GetFilterBitsReader(block));
  }

  // Builds a filter block of the keys in [0, count).
  std::string Build(int count) const;
  // How many of the keys in [begin, end) match.
  int Matches(const rocks::Slice& block, int begin, int end) const;
  // The false-positive rate, measured on `probes` keys that Build() never adds.
  double Rate(const rocks::Slice& block, int probes) const {
    return Matches(block, -probes, 0) / static_cast<double>(probes);
  }

  std::shared_ptr<const rocks::FilterPolicy> policy;
  rocks::BlockBasedTableOptions table;
  rocks::FilterBuildingContext context{table};
};

// Uses the bytes of `number` as a key, so that millions of keys are cheap to
// make. The slice points into `number`.
inline rocks::Slice BytesOf(const int& number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

inline void AddKeys(rocks::FilterBitsBuilder& builder, int begin, int end) {
  for (int i = begin; i < end; ++i) builder.AddKey(BytesOf(i));
}

// Calls Finish() and then MaybePostVerify(), as RocksDB does, and returns the
// block.
inline std::string Finish(rocks::FilterBitsBuilder& builder) {
  std::unique_ptr<const char[]> buffer;
  rocks::Status status;
  const rocks::Slice block = builder.Finish(&buffer, &status);
  Require(status);
  Require(builder.MaybePostVerify(block));
  return block.ToString();
}

inline std::string Policy::Build(int count) const {
  const auto builder = NewBuilder();
  AddKeys(*builder, 0, count);
  return Finish(*builder);
}

inline int Policy::Matches(const rocks::Slice& block, int begin,
                           int end) const {
  const auto reader = NewReader(block);
  int matches = 0;
  for (int i = begin; i < end; ++i) matches += reader->MayMatch(BytesOf(i));
  return matches;
}

// ALEPH_FOR_BOTH_LAYOUTS(suite) defines a test suite that runs with the
// quotient layout and with the compact one. GetParam() is the policy's option
// string.
using LayoutTest = testing::TestWithParam<const char*>;
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define ALEPH_FOR_BOTH_LAYOUTS(suite)                                          \
  class suite : public LayoutTest {};                                          \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(kQuotient, kCompact),      \
                           [](const auto& named) {                             \
                             return named.index == 0 ? "Quotient" : "Compact"; \
                           })
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace aleph::test
