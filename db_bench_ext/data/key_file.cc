#include "db_bench_ext/data/key_file.h"

#include <rocksdb/slice.h>

#include <algorithm>
#include <vector>

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/files.h"
#include "db_bench_ext/base/lists.h"
#include "db_bench_ext/base/prose.h"

namespace aleph::bench {
namespace {

constexpr const char* kByteOrderMark = "\xef\xbb\xbf";
constexpr size_t kMostQuoted = 40;

// Removes the first line of `text`, and its line end.
absl::string_view CutLine(absl::string_view& text) {
  const absl::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text = absl::StripPrefix(absl::StripPrefix(text, "\r"), "\n");
  return line;
}

bool DecodeHexKey(absl::string_view digits, std::string& key) {
  if (absl::StartsWithIgnoreCase(digits, "0x")) digits.remove_prefix(2);
  return rocksdb::Slice(digits.data(), digits.size()).DecodeHex(&key);
}

measure::KeyList ReadLines(const std::string& path, KeyFormat format) {
  const std::string contents = ReadFile(path);
  absl::string_view text = absl::StripPrefix(contents, kByteOrderMark);
  measure::KeyList keys;
  std::string key;
  for (size_t number = 1; !text.empty(); ++number) {
    const absl::string_view line = CutLine(text);
    if (absl::StrContains(line, '\0')) {
      Fail(
          "{}, line {}, has a zero byte, so the file is compressed, binary or "
          "UTF-16. Save it as plain UTF-8; write binary keys in hex, for "
          "--key_format=hex.",
          path, number);
    }
    const absl::string_view trimmed = absl::StripAsciiWhitespace(line);
    if (trimmed.empty()) continue;
    if (format == KeyFormat::kHex && !DecodeHexKey(trimmed, key)) {
      Fail(
          "{}, line {}: \"{}\" is not pairs of hex digits. Correct or remove "
          "that line, or use --key_format=text.",
          path, number, Printable(std::string(line.substr(0, kMostQuoted))));
    }
    keys.Add(format == KeyFormat::kHex
                 ? key
                 : std::string_view(line.data(), line.size()));
  }
  if (keys.size() == 0) Fail("{} has no keys. Give one a line.", path);
  return keys;
}

}  // namespace

KeyFile ReadKeyFile(const std::string& path, KeyFormat format) {
  const measure::KeyList lines = ReadLines(path, format);
  std::vector<std::string_view> sorted(lines.size());
  for (size_t i = 0; i < lines.size(); ++i) sorted[i] = lines[i];
  std::sort(sorted.begin(), sorted.end());
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  KeyFile file;
  for (const std::string_view key : sorted) {
    file.keys.Add(key);
    if (format == KeyFormat::kText &&
        (absl::ascii_isblank(key.front()) || absl::ascii_isblank(key.back()))) {
      ++file.padded;
    }
  }
  file.repeated = lines.size() - sorted.size();
  return file;
}

}  // namespace aleph::bench
