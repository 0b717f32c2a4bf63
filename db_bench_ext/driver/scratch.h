#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "db_bench_ext/cli/flags.h"

namespace aleph::bench {

// From --db, or else $TMPDIR, or else /tmp.
std::string ScratchParent(Flags& flags);

// A new folder with a name of its own, which goes with all that is in it.
class ScratchFolder {
 public:
  // Creates `parent` too if it is missing, and then removes that as well,
  // provided that nothing else has come to live in it.
  explicit ScratchFolder(const std::filesystem::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  // Absolute.
  const std::filesystem::path& Path() const { return path_; }
  bool InMemory() const;

 private:
  void RemoveCreatedParents() const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> created_parents_;  // Innermost first.
};

}  // namespace aleph::bench
