// The formats for other programs: JSON and CSV.

#include <json/json.h>

#include <iomanip>
#include <sstream>

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/prose.h"
#include "db_bench_ext/report/formats.h"

namespace aleph::bench {
namespace {

// Raise it when a field goes or changes its meaning.
constexpr int kJsonVersion = 1;

const char* DifferenceName(Difference difference) {
  if (difference == Difference::kUntested) return "untested";
  return difference == Difference::kNoise ? "noise" : "clear";
}

// One object for each metric of each candidate in each case. Its fields are the
// columns of the CSV, plus the samples.
Json::Value FigureRecords(const Section& section) {
  Json::Value records(Json::arrayValue);
  for (const Case& one : section.cases) {
    for (const Row& row : one.rows) {
      for (size_t i = 0; i < section.candidates.size(); ++i) {
        const auto summary = row.Summarize(i, section.baseline);
        if (!summary) continue;
        Json::Value& record = records.append(Json::objectValue);
        record["scenario"] = section.scenario;
        record["case"] = one.label;
        record["candidate"] = section.candidates[i];
        record["metric"] = row.metric.name;
        record["unit"] = row.metric.unit;
        record["median"] = summary->median;
        record["min"] = summary->min;
        record["max"] = summary->max;
        record["repeats"] = Json::UInt64{row.samples[i].size()};
        record["samples"] = JsonArray(row.samples[i]);
        if (!row.metric.clock.empty()) record["clock"] = row.metric.clock;
        if (!summary->ratio) continue;
        record["baseline"] = section.candidates[section.baseline];
        record["ratio"] = *summary->ratio;
        record["difference"] = DifferenceName(summary->difference);
        if (!summary->paired) continue;
        record["paired_ratio"] = summary->paired->value;
        if (summary->difference == Difference::kUntested) continue;
        record["ratio_low"] = summary->paired->low;
        record["ratio_high"] = summary->paired->high;
      }
    }
  }
  return records;
}

// Applies ValidUtf8() to every string. JsonCpp would otherwise drop the bytes
// that follow an invalid one.
Json::Value WithValidText(const Json::Value& value) {
  if (value.isString()) return ValidUtf8(value.asString());
  if (!value.isArray() && !value.isObject()) return value;
  Json::Value valid(value.type());
  for (auto member = value.begin(); member != value.end(); ++member) {
    (value.isArray() ? valid[member.index()]
                     : valid[ValidUtf8(member.name())]) =
        WithValidText(*member);
  }
  return valid;
}

Json::Value SectionRecord(const Section& section) {
  Json::Value record = section.fields;
  record["scenario"] = section.scenario;
  record["title"] = section.title;
  record["notes"] = JsonArray(section.notes);
  record["flags"] = JsonArray(section.flags);
  record["commands"] = JsonArray(section.commands);
  record["figures"] = FigureRecords(section);
  for (size_t i = 1; i < section.listing.size(); ++i) {
    Json::Value& entry = record["listing"].append(Json::objectValue);
    for (size_t j = 0; j < section.listing[0].size(); ++j) {
      entry[section.listing[0][j]] = section.listing[i][j];
    }
  }
  return record;
}

std::string CsvField(const Json::Value& value) {
  if (value.isNull()) return "";
  if (value.isNumeric()) return fmt::format("{:.9g}", value.asDouble());
  std::string text = Printable(value.asString());
  // A spreadsheet would run such text as a formula.
  if (absl::StripLeadingAsciiWhitespace(text).find_first_of("=+-@") == 0) {
    text.insert(0, "'");
  }
  std::ostringstream field;
  field << std::quoted(text, '"', '"');
  return field.str();
}

}  // namespace

std::string ToJson(const Results& results) {
  Json::Value root;
  root["about"] = kSignature;  // Fields are sorted, so this one comes first.
  root["format_version"] = kJsonVersion;
  root["complete"] = results.unfinished.empty();
  if (!results.unfinished.empty()) root["stopped_by"] = results.unfinished;
  for (const auto& [name, value] : results.facts) root["facts"][name] = value;
  for (const Section& section : results.sections) {
    root["sections"].append(SectionRecord(section));
  }
  Json::StreamWriterBuilder style;
  style["indentation"] = "  ";
  style["enableYAMLCompatibility"] = true;
  style["precision"] = 9;
  return Json::writeString(style, WithValidText(root)) + '\n';
}

std::string ToCsv(const Results& results) {
  std::string text =
      kCsvSignature + std::string(",paired_ratio,ratio_low,ratio_high,clock\n");
  const Strings columns = Split(text, ",");
  for (const Section& section : results.sections) {
    for (const Json::Value& record : FigureRecords(section)) {
      Strings fields;
      for (const std::string& name : columns) {
        fields.push_back(CsvField(record[name]));
      }
      text += absl::StrJoin(fields, ",") + '\n';
    }
  }
  return text;
}

}  // namespace aleph::bench
