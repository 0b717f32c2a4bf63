// Tests --keys: reading a file of keys, and comparing filters over them.

#include "db_bench_ext/data/key_file.h"

#include "tests/db_bench_ext/program.h"

namespace aleph::bench {
namespace {

class KeyFileTest : public ProgramTest {
 protected:
  Strings KeysOf(const std::string& text, KeyFormat format) {
    WriteFile(PathOf("keys"), text);
    const KeyFile file = ReadKeyFile(PathOf("keys"), format);
    Strings keys;
    for (size_t i = 0; i < file.keys.size(); ++i) {
      keys.emplace_back(file.keys[i]);
    }
    return keys;
  }
};

TEST_F(KeyFileTest, TextIsTheSameHoweverItWasSaved) {
  const Strings expected = {"Pear", "a b", "pear", "é"};
  for (const char* text : {"pear\nPear\né\na b\n", "pear\r\nPear\r\né\r\na b",
                           "pear\rPear\ré\ra b\r",
                           "\xef\xbb\xbfpear\n\n \nPear\né\npear\na b\n\n"}) {
    EXPECT_EQ(KeysOf(text, KeyFormat::kText), expected);
  }
}

TEST_F(KeyFileTest, SpacesAroundTextKeysAreKeptAndReported) {
  const Strings expected = {"\tpear", "pear", "pear "};
  EXPECT_EQ(KeysOf("pear\npear \n\tpear\n", KeyFormat::kText), expected);
  ASSERT_EQ(Launch("--keys=keys --reads=1000 --json=out.json").status, 0);
  EXPECT_THAT(ReadJson()["sections"][0]["notes"].toStyledString(),
              HasSubstr("2 keys begin or end with a space"));
}

TEST_F(KeyFileTest, HexGivesAnyBytes) {
  const Strings expected = {std::string("\0\n", 2), "\xab\xcd"};
  EXPECT_EQ(KeysOf("abcd\r\n 0x000A\t\n0XABCD\n", KeyFormat::kHex), expected);
}

TEST_F(KeyFileTest, BadFilesAreRefusedWithTheLineAndTheCause) {
  EXPECT_THAT(Refusal("--keys=keys"), HasSubstr("No such file"));
  EXPECT_THAT(Refusal("--keys=."), HasSubstr("Is a directory"));
  WriteFile(PathOf("keys"), "\n\n");
  EXPECT_THAT(Refusal("--keys=keys"), HasSubstr("has no keys"));
  WriteFile(PathOf("keys"), "ab\r\n\r\nabc\r\n");
  EXPECT_THAT(Refusal("--keys=keys --key_format=hex"),
              HasSubstr("line 3: \"abc\""));
  WriteFile(PathOf("keys"), std::string("\xff\xfek\0e\0y\0", 8));
  EXPECT_THAT(Refusal("--keys=keys"), HasSubstr("UTF-16"));
}

TEST_F(KeyFileTest, ComparesFiltersOverDistinctKeysWithoutADbBench) {
  std::string text;
  for (int i = 0; i < 20'000; ++i) text += fmt::format("user/{}\n", i % 10'000);
  WriteFile(PathOf("keys"), text);
  ASSERT_EQ(
      Launch("--keys=keys --reads=50000 --json=out.json", {"PATH=/nonexistent"})
          .status,
      0);
  const Json::Value section = ReadJson()["sections"][0];
  EXPECT_NEAR(Median(section, "bloom", "filter size", "10000 keys"), 10, 0.1);
  EXPECT_NEAR(Median(section, "aleph", "filter size"), 9, 0.5);
  EXPECT_NEAR(Median(section, "aleph", "false positives"), 0.85, 0.3);
}

}  // namespace
}  // namespace aleph::bench
