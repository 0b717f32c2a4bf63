#include "db_bench_ext/driver/options_file.h"

#include <algorithm>
#include <filesystem>
#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/files.h"

namespace aleph::bench {
namespace {

// Splits at the first "=". A line without one has an empty value.
std::pair<std::string, std::string> NameAndValue(const std::string& line) {
  std::pair<std::string, std::string> option =
      absl::StrSplit(line, absl::MaxSplits('=', 1));
  absl::StripAsciiWhitespace(&option.first);
  absl::StripAsciiWhitespace(&option.second);
  return option;
}

}  // namespace

OptionsFile::OptionsFile(const std::string& text) {
  int families = 0;
  for (const std::string& line : Split(text, "\n")) {
    if (absl::StartsWith(line, "[CFOptions") && ++families > 1) break;
    if (line[0] != '#') lines_.push_back(line);
  }
}

OptionsFile OptionsFile::LatestIn(const std::string& folder) {
  // The numbers are padded with zeros, so names sort by age.
  std::string latest;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (absl::StartsWith(name, "OPTIONS-")) latest = std::max(latest, name);
  }
  if (latest.empty()) Fail("db_bench wrote no OPTIONS file in {}.", folder);
  return OptionsFile(ReadFile(folder + '/' + latest));
}

std::string OptionsFile::Get(const std::string& name) const {
  return Values()[name];
}

void OptionsFile::Set(const std::string& name, const std::string& value) {
  for (std::string& line : lines_) {
    if (NameAndValue(line).first != name) continue;
    line = fmt::format("{}={}", name, value);
    return;
  }
  Fail("these options have no {} to set. Is the table block-based?", name);
}

void OptionsFile::Erase(const std::string& name) {
  const auto sets_it = [&](const std::string& line) {
    return NameAndValue(line).first == name;
  };
  lines_.erase(std::remove_if(lines_.begin(), lines_.end(), sets_it),
               lines_.end());
}

OptionMap OptionsFile::Values() const {
  OptionMap values;
  for (const std::string& line : lines_) {
    const auto [name, value] = NameAndValue(line);
    if (line[0] != '[') values[name] = value;
  }
  return values;
}

std::string OptionsFile::Text() const {
  return absl::StrJoin(lines_, "\n") + '\n';
}

}  // namespace aleph::bench
