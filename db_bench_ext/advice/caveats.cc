#include "db_bench_ext/advice/caveats.h"

#include <fmt/core.h>

#include "db_bench_ext/base/prose.h"

namespace aleph::bench {

std::string SomeOf(const Strings& names, size_t most) {
  Strings shown(names.begin(), names.begin() + std::min(most, names.size()));
  for (std::string& name : shown) name = EscapedName(name);
  std::string list = absl::StrJoin(shown, ", ");
  if (names.size() <= most) return list;
  return fmt::format("{} and {} more", list, names.size() - most);
}

void Caveats::Add(const std::string& family, const std::string& text,
                  const std::string& file) {
  auto caveat = absl::c_find_if(
      caveats_, [&](const Caveat& other) { return other.text == text; });
  if (caveat == caveats_.end()) caveat = caveats_.insert(caveat, {text});
  if (!Contains(caveat->families, family)) caveat->families.push_back(family);
  if (!file.empty()) caveat->files.push_back(file);
}

Strings Caveats::Sentences(size_t most_families) const {
  Strings sentences;
  for (const Caveat& caveat : caveats_) {
    const std::string files =
        caveat.files.empty() ? "" : " (" + SomeOf(caveat.files, 1) + ")";
    sentences.push_back(fmt::format("{}{}: {}.",
                                    SomeOf(caveat.families, most_families),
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
