#include "benchmarks/support/text_table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

namespace aleph::measure {
namespace {

size_t CodePoints(const std::string& text) {
  return std::count_if(text.begin(), text.end(),
                       [](char c) { return (c & 0xc0) != 0x80; });
}

TextTable Padded(TextTable rows) {
  std::vector<size_t> widths;
  for (const TextRow& row : rows) {
    if (row.size() == 1) continue;
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], CodePoints(row[i]));
    }
  }
  for (TextRow& row : rows) {
    if (row.size() == 1) continue;
    for (size_t i = 0; i < row.size(); ++i) {
      row[i].insert(i == 0 ? row[i].size() : 0, widths[i] - CodePoints(row[i]),
                    ' ');
    }
  }
  return rows;
}

}  // namespace

std::string PlainTable(const TextTable& rows) {
  std::string text;
  for (const TextRow& row : Padded(rows)) {
    std::string line = absl::StrJoin(row, "  ");
    absl::StripTrailingAsciiWhitespace(&line);
    text.append(line).append("\n");
  }
  return text;
}

std::string MarkdownTable(TextTable rows) {
  for (TextRow& row : rows) {
    for (std::string& cell : row) absl::StrReplaceAll({{"|", "\\|"}}, &cell);
  }
  rows = Padded(std::move(rows));
  std::string text;
  for (const TextRow& row : rows) {
    text.append("| ").append(absl::StrJoin(row, " | ")).append(" |\n");
    if (&row != &rows.front()) continue;
    for (size_t i = 0; i < row.size(); ++i) {
      text.append("|").append(CodePoints(row[i]) + 1, '-');
      text.append(i == 0 ? "-" : ":");
    }
    text.append("|\n");
  }
  return text;
}

}  // namespace aleph::measure
