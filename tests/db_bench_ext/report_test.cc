// Tests how samples are summarised, and the text of each output format.

#include "db_bench_ext/report/formats.h"
#include "tests/db_bench_ext/program.h"

namespace aleph::bench {
namespace {

Difference Judge(const Samples& baseline, const Samples& other) {
  return Row{{"m", "s"}, {baseline, other}}.Summarize(1, 0)->difference;
}

Results ResultsWith(const std::string& text) {
  Section section{"test", text, {text}, {text}, {"bloom", "aleph", text}};
  section.cases = {{text}, {"second"}};
  section.commands = {text};
  section.listing = {{"file"}, {text}};
  section.cases[0].rows = {
      {{"fill", "ops/s"}, {{9e4, 1e5, 1.1e5}, {1.05e5, 0.95e5, 1.2e5}, {2e6}}},
      {kFilterSize, {{10}, {9}, {}}}};
  return {{{"command", text}}, {section}, text};
}

TEST(SummaryTest, TakesMediansAndTheirRatio) {
  const Row row = {{"m", "s"}, {{4, 1, 100}, {3, 1, 2, 50}, {}}};
  const Summary summary = *row.Summarize(1, 0);
  EXPECT_EQ(summary.median, 2.5);
  EXPECT_EQ(summary.min, 1);
  EXPECT_EQ(summary.max, 50);
  EXPECT_EQ(summary.ratio, 2.5 / 4);
  EXPECT_FALSE(row.Summarize(0, 0)->ratio);
  EXPECT_FALSE(row.Summarize(1, 2)->ratio);
  EXPECT_FALSE(row.Summarize(2, 0));
}

TEST(SummaryTest, TellsADifferenceFromNoise) {
  // The repeats differ far more than the candidates do within each.
  EXPECT_EQ(Judge({100, 200, 300}, {110, 221, 329}), Difference::kClear);
  EXPECT_EQ(Judge({1, 2, 4}, {3, 5, 6}), Difference::kNoise);
  EXPECT_EQ(Judge({2, 2, 2}, {2, 2, 2}), Difference::kNoise);
  EXPECT_EQ(Judge({1, 2}, {8, 9}), Difference::kUntested);
  // With enough repeats, one outlier hides nothing.
  EXPECT_EQ(Judge({5, 5, 5, 5, 5, 5, 99}, {6, 6, 6, 6, 6, 6, 6}),
            Difference::kClear);
}

TEST(SummaryTest, JudgesARateByItsQueries) {
  const auto judge = [](double queries) {
    const Row row = {{"m", "%", false, queries}, {{1.0}, {1.1}}};
    return row.Summarize(1, 0)->difference;
  };
  EXPECT_EQ(judge(20'000), Difference::kNoise);
  EXPECT_EQ(judge(200'000), Difference::kClear);
}

TEST(FormatsTest, TerminalShowsSpreadAndMarks) {
  EXPECT_THAT(
      ToTerminal(ResultsWith("é\033")),
      HasSubstr("                           bloom        aleph    é\\x1b\n"
                "-- é\\x1b\n"
                "fill, ops/s            100k ±10%    105k ±12%    2.00M\n"
                "  against bloom                   ~1.07x ±83%  ?22.22x\n"
                "filter size, bits/key       10.0         9.00        -\n"
                "  against bloom                         0.90x\n"));
}

TEST(FormatsTest, LeadOpensTheTerminalAndThePage) {
  Results results = ResultsWith("later");
  results.unfinished.clear();
  Section& section = results.sections[0];
  section.lead = {{"Use <this>:"}, {"Why:", {{"x", "y"}, {"1", "22"}}}};
  section.fields["advice"] = "a=b";
  const std::string lead = "Use <this>:\n\nWhy:\n\nx   y\n1  22\n\n";
  EXPECT_THAT(ToTerminal(results), testing::StartsWith(lead + "command"));
  section.lead_only = true;
  EXPECT_EQ(ToTerminal(results), lead);
  const std::string html = ToHtml(results);
  EXPECT_LT(html.find("<p>Use &lt;this&gt;:</p>"), html.find(">22<"));
  EXPECT_LT(html.find(">22<"), html.find("later"));
  EXPECT_THAT(ToJson(results), HasSubstr(R"("advice": "a=b")"));
}

TEST(FormatsTest, CsvKeepsUsersTextAsText) {
  const Strings lines = Split(ToCsv(ResultsWith("=A1,\"x\"")), "\n");
  ASSERT_EQ(lines.size(), 6U);
  EXPECT_THAT(
      lines[2],
      testing::StartsWith(
          R"("test","'=A1,""x""","aleph","fill","ops/s",105000,95000,120000,3,"bloom",1.05,"noise",1.06)"));
}

TEST(FormatsTest, PageHasPlotsAndKeepsUsersTextAsText) {
  const std::string html = ToHtml(ResultsWith("<script>'\n%s `echo run`"));
  EXPECT_THAT(html, HasSubstr("<svg"));
  EXPECT_THAT(html, HasSubstr("<pre>&lt;script&gt;&apos;"));
  EXPECT_THAT(html, HasSubstr("%s `echo run`</text>"));
  EXPECT_THAT(html, Not(HasSubstr("<script")));
  EXPECT_THAT(html, Not(HasSubstr(" src=")));
}

}  // namespace
}  // namespace aleph::bench
