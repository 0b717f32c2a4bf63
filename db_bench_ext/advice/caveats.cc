#include "db_bench_ext/advice/caveats.h"

#include <fmt/core.h>

namespace aleph::bench {

std::string SomeOf(const Strings& names, size_t most) {
  if (names.size() <= most) return absl::StrJoin(names, ", ");
  return fmt::format("{} and {} more",
                     absl::StrJoin(names.begin(), names.begin() + most, ", "),
                     names.size() - most);
}

void Caveats::Add(const std::string& family, const std::string& text,
                  const std::string& file) {
  auto caveat = absl::c_find_if(
      caveats_, [&](const Caveat& other) { return other.text == text; });
  if (caveat == caveats_.end()) caveat = caveats_.insert(caveat, {text});
  if (!Contains(caveat->families, family)) caveat->families.push_back(family);
  if (!file.empty()) caveat->files.push_back(file);
}

Strings Caveats::Sentences() const {
  Strings sentences;
  for (const Caveat& caveat : caveats_) {
    const std::string files =
        caveat.files.empty() ? "" : " (" + SomeOf(caveat.files, 1) + ")";
    sentences.push_back(fmt::format("{}{}: {}.", SomeOf(caveat.families, 3),
                                    files, caveat.text));
  }
  return sentences;
}

Strings Caveats::Of(const std::string& family) const {
  Strings texts;
  for (const Caveat& caveat : caveats_) {
    if (Contains(caveat.families, family)) texts.push_back(caveat.text);
  }
  return texts;
}

}  // namespace aleph::bench
