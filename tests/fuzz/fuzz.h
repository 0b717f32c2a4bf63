// Helpers for the fuzzers and for write_seeds.cc.

#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace aleph::fuzz {

// Aborts unless `holds`. libFuzzer then saves the input that caused it.
inline void Require(bool holds, std::string_view property) {
  if (holds) return;
  std::fprintf(stderr, "violated: %s\n", std::string(property).c_str());
  std::abort();
}

inline std::string Key(size_t index) { return "key" + std::to_string(index); }

// The keys that the fuzzers query, which are the first keys in every seed
// input. There are 70: two whole batches of 32, and part of a third.
inline const std::vector<std::string_view>& Probes() {
  static std::vector<std::string> keys(70);
  static const auto kViews = [] {
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = Key(i);
    return std::vector<std::string_view>(keys.begin(), keys.end());
  }();
  return kViews;
}

}  // namespace aleph::fuzz
