#include "db_bench_ext/advice/family_options.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <rocksdb/utilities/options_util.h>

#include "db_bench_ext/base/files.h"

namespace aleph::bench {
namespace {

int NumberOr(const std::string& text, int fallback, int least, int most) {
  int number = 0;
  return absl::SimpleAtoi(text, &number) ? std::clamp(number, least, most)
                                         : fallback;
}

// The name of the newest OPTIONS file, or "" if there is none.
std::string NewestOptions(const std::string& folder) {
  std::string name;
  rocksdb::GetLatestOptionsFileName(folder, rocksdb::Env::Default(), &name)
      .PermitUncheckedError();
  return name;
}

}  // namespace

DatabaseOptions::DatabaseOptions(const std::string& folder) {
  if (NewestOptions(folder).empty()) return;
  const Strings parts =
      absl::StrSplit(ReadNewestFile([&] {
                       return folder + '/' + NewestOptions(folder);
                     }).second,
                     "\n[CFOptions ");
  database_ = OptionsFile(parts[0]).Values();
  for (const absl::string_view text : parts) {
    by_heading_[std::string(absl::StripAsciiWhitespace(text.substr(
        0, text.find('\n'))))] = OptionsFile(std::string(text)).Values();
  }
}

std::optional<FamilyOptions> DatabaseOptions::Of(
    const std::string& family) const {
  const std::string escaped = absl::StrReplaceAll(family, {{"\\", "\\\\"},
                                                           {"#", "\\#"},
                                                           {":", "\\:"},
                                                           {"\r", "\\r"},
                                                           {"\n", "\\n"}});
  const auto found = by_heading_.find('"' + escaped + "\"]");
  if (found == by_heading_.end()) return std::nullopt;
  OptionMap values = found->second;
  values.insert(database_.begin(), database_.end());
  const auto is_on = [&](const char* name) { return values[name] == "true"; };

  FamilyOptions options;
  if (values.count("filter_policy") != 0) {
    options.policy = NamedPolicy(values["filter_policy"]);
  }
  options.has_listener =
      absl::StrContains(values["listeners"], "alephlistener");
  options.takes_policy =
      !Contains({"PlainTable", "CuckooTable"}, values["table_factory"]);
  const Strings release = absl::StrSplit(values["rocksdb_version"], '.');
  options.reads_per_block = NumberOr(release[0], 7, 0, 7) < 7;
  options.whole_keys = values["whole_key_filtering"] != "false";
  options.has_extractor =
      !Contains({"", "nullptr"}, values["prefix_extractor"]);
  options.leveled = values["compaction_style"] == "kCompactionStyleLevel";
  options.level0_trigger =
      NumberOr(values["level0_file_num_compaction_trigger"], 4, 1, 1 << 30);
  options.fifo = values["compaction_style"] == "kCompactionStyleFIFO";
  options.last_level_unfiltered = is_on("optimize_filters_for_hits");
  options.partitioned = is_on("partition_filters");
  options.cut_with_index = !is_on("decouple_partitioned_filters");
  auto& table = options.table;
  table.optimize_filters_for_memory = is_on("optimize_filters_for_memory");
  table.metadata_block_size =
      NumberOr(values["metadata_block_size"], 4096, 1, 1 << 30);
  table.block_size_deviation =
      NumberOr(values["block_size_deviation"], 10, 0, 100);
  // Under 5, Bloom and Ribbon both write the legacy Bloom filter.
  table.format_version = NumberOr(values["format_version"], 5, 2, 5);
  return options;
}

}  // namespace aleph::bench
