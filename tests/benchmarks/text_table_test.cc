// Tests the alignment and escaping of text tables.

#include "benchmarks/support/text_table.h"

#include <gtest/gtest.h>

namespace aleph::measure {
namespace {

TEST(TextTable, AlignsByCharacterAroundHeadings) {
  EXPECT_EQ(PlainTable({{"", "bloom", "aleph"},
                        {"-- a long heading"},
                        {"µs", "1 ±2%", "3"},
                        {"size", "10", ""}}),
            "      bloom  aleph\n"
            "-- a long heading\n"
            "µs    1 ±2%      3\n"
            "size     10\n");
}

TEST(TextTable, KeepsABarInsideItsMarkdownCell) {
  EXPECT_EQ(MarkdownTable({{"case", "ns"}, {"a|b", "100"}}),
            "| case |  ns |\n"
            "|------|----:|\n"
            "| a\\|b | 100 |\n");
}

}  // namespace
}  // namespace aleph::measure
