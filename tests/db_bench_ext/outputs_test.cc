// Tests that the outputs survive a full disk and unusual text, and that the
// JSON keeps every field of format 1.

#include <absl/strings/str_replace.h>

#include <sstream>

#include "db_bench_ext/base/prose.h"
#include "db_bench_ext/report/formats.h"
#include "tests/db_bench_ext/format_1.h"
#include "tests/db_bench_ext/program.h"

namespace aleph::bench {
namespace {

class OutputsTest : public ProgramTest {
 protected:
  // A short run, after `setup` in the same shell.
  Completed RunInShell(const std::string& setup, const std::string& rest) {
    return Execute({{"sh", "-c",
                     setup +
                         "\n\"$0\" --scenario=bits --filters=bloom --num=999 "
                         "--reads=999 --repeats=1 " +
                         rest,
                     DB_BENCH_EXT},
                    {},
                    PathOf("")});
  }
};

Json::Value Parsed(const std::string& text) {
  Json::Value root;
  std::istringstream(text) >> root;
  return root;
}

// Objects may have gained fields. Nothing else may differ.
void ExpectExtends(const Json::Value& now, const Json::Value& old,
                   const std::string& path) {
  if (old.isObject()) {
    for (const std::string& name : old.getMemberNames()) {
      ExpectExtends(now[name], old[name], fmt::format("{}.{}", path, name));
    }
  } else if (old.isArray()) {
    ASSERT_EQ(now.size(), old.size()) << path;
    for (Json::ArrayIndex i = 0; i < old.size(); ++i) {
      ExpectExtends(now[i], old[i], fmt::format("{}[{}]", path, i));
    }
  } else {
    EXPECT_EQ(now, old) << path;
  }
}

TEST_F(OutputsTest, JsonKeepsEveryFieldOfFormat1) {
  const std::string golden = ReadFile(GOLDEN_JSON);
  ASSERT_EQ(Parsed(golden)["sections"][0]["figures"].size(), 11U);
  ExpectExtends(Parsed(ToJson(ResultsOfFormat1())), Parsed(golden), "");

  WriteFile(PathOf("out.json"), golden);
  EXPECT_EQ(RunInShell("", "--json=out.json").status, 0)
      << "it is ours to replace";
}

TEST_F(OutputsTest, FullStandardOutputFailsAndTheFilesAreWritten) {
  const Completed run = RunInShell("", "--json=out.json >/dev/full");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("standard output: No space left"));
  EXPECT_EQ(ReadJson()["complete"], true);
  EXPECT_EQ(RunInShell("", "--help >/dev/full").status, 1);
}

TEST_F(OutputsTest, FailedOutputsDoNotStopTheOthers) {
  const Completed run = RunInShell("ln -s /dev/full a; ln -s /dev/full b",
                                   "--json=a --csv=b --svg=c");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("cannot write a: No space left"));
  EXPECT_THAT(run.err, HasSubstr("cannot write b: No space left"));
  EXPECT_THAT(run.out, HasSubstr("false positives"));
  EXPECT_THAT(ReadFile(PathOf("c")), HasSubstr("</svg>"));
}

TEST_F(OutputsTest, GoodFileOutlivesAWriteThatRunsOutOfRoom) {
  ASSERT_EQ(RunInShell("", "--json=out.json").status, 0);
  const auto before = Snapshot("");
  const Completed run = RunInShell("ulimit -f 8", "--json=out.json >/dev/null");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("cannot write out.json: File too large"));
  EXPECT_EQ(Snapshot(""), before);
}

TEST_F(OutputsTest, ReplacedFileKeepsItsLinkAndPermissions) {
  ASSERT_EQ(
      RunInShell("touch out.json; chmod 600 out.json; ln -s out.json link",
                 "--json=link")
          .status,
      0);
  EXPECT_TRUE(std::filesystem::is_symlink(PathOf("link")));
  EXPECT_EQ(std::filesystem::status(PathOf("out.json")).permissions(),
            std::filesystem::perms{0600});
  EXPECT_EQ(ReadJson()["complete"], true);
  EXPECT_THAT(RunInShell("", "--csv=/dev/stdout | cat").out,
              HasSubstr("\nscenario,case,"));
}

TEST_F(OutputsTest, AnyNameGivesWellFormedFiles) {
  const std::pair<std::string, std::string> names[] = {
      {"a]]>b", "a]]>b"},
      {"<é&\U0001f600", "<é&\U0001f600"},
      {"caf\xe9 au lait", R"(caf\xe9 au lait)"},
      {"\xed\xa0\x80\xc0\xaf",
       R"(\xed\xa0\x80\xc0\xaf)"},  // A surrogate, an overlong "/".
      {"\xef\xbf\xbf\xf4\x90\x80\x80\xe2",
       R"(\xef\xbf\xbf\xf4\x90\x80\x80\xe2)"}};
  for (const auto& [name, shown] : names) {
    Results results = ResultsOfFormat1();
    results.sections[0].cases[0].label = name;
    results.sections[0].candidates[2] = name;
    Command check{{"xmllint", "--xpath", "string(/)", "-"}};
    check.input = ToSvg(results);
    const Completed svg = Execute(check);
    EXPECT_EQ(svg.status, 0) << svg.err;
    // A plot breaks up "]]>" with a space of no width.
    EXPECT_THAT(absl::StrReplaceAll(svg.out, {{"\u200b", ""}}),
                HasSubstr(shown));
    EXPECT_EQ(Parsed(ToJson(results))["sections"][0]["figures"][0]["case"],
              shown);
    for (const auto format : {ToTerminal, ToCsv, ToHtml}) {
      const std::string text = format(results);
      EXPECT_EQ(ValidUtf8(text), text);
    }
  }
}

}  // namespace
}  // namespace aleph::bench
