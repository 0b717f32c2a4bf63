// Prepares text for people to read: escaping, wrapping and spelling
// suggestions.

#pragma once

#include <string>
#include <string_view>

#include "db_bench_ext/base/lists.h"

namespace aleph::bench {

// Replaces with \xNN each byte that is not valid UTF-8, and the bytes of U+FFFE
// and U+FFFF, which XML forbids.
std::string ValidUtf8(const std::string& text);

// Like ValidUtf8(), and also replaces control characters with \xNN, so that a
// terminal does not act on them.
std::string Printable(const std::string& text);

// Like Printable(), and also doubles each backslash, so that different names
// never come out the same.
std::string EscapedName(const std::string& name);

// Breaks prose into lines at spaces.
inline constexpr size_t kLineWidth = 80;
std::string Wrap(const std::string& text, size_t width = kLineWidth);

// Returns " Did you mean <prefix><name>?" for the name nearest to `typed`, or
// "" if none is near.
std::string Suggestion(std::string_view typed, const Strings& names,
                       std::string_view prefix = "");

}  // namespace aleph::bench
