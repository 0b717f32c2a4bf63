#include "db_bench_ext/base/prose.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <numeric>

namespace aleph::bench {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string InHex(char byte) {
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
}

}  // namespace

std::string ValidUtf8(const std::string& text) {
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(kUtf8);
  std::string valid;
  for (size_t at = 0; at < text.size();) {
    wchar_t code = 0;
    std::mbstate_t state{};
    size_t size = std::max<size_t>(
        1, std::mbrtowc(&code, &text[at], text.size() - at, &state));
    if (size > 4 || code == 0xfffe || code == 0xffff || code > 0x10ffff) {
      valid += InHex(text[at]);
      size = 1;
    } else {
      valid.append(text, at, size);
    }
    at += size;
  }
  uselocale(before);
  return valid;
}

std::string Printable(const std::string& text) {
  std::string printable;
  for (const char c : ValidUtf8(text)) {
    printable += absl::ascii_iscntrl(c) ? InHex(c) : std::string(1, c);
  }
  return printable;
}

std::string EscapedName(const std::string& name) {
  return Printable(absl::StrReplaceAll(name, {{"\\", "\\\\"}}));
}

std::string Wrap(const std::string& text, size_t width) {
  Strings lines;
  for (const std::string& word : Split(text, " ")) {
    if (lines.empty() || lines.back().size() + word.size() >= width) {
      lines.push_back(word);
    } else {
      lines.back() += ' ' + word;
    }
  }
  return absl::StrJoin(lines, "\n");
}

std::string Suggestion(std::string_view typed, const Strings& names,
                       std::string_view prefix) {
  std::string suggestion;
  size_t nearest = 2 + typed.size() / 4;
  for (const std::string& name : names) {
    if (const size_t distance = EditDistance(typed, name); distance < nearest) {
      nearest = distance;
      suggestion = fmt::format(" Did you mean {}{}?", prefix, name);
    }
  }
  return suggestion;
}

}  // namespace aleph::bench
