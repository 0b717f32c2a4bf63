// Temporary folders for the databases that a run creates.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "db_bench_ext/cli/flags.h"

namespace aleph::bench {

// From --db, or else $TMPDIR, or else /tmp.
std::string ScratchParent(Flags& flags);

// Whether a scratch folder there is on a disk, and allows direct reads.
bool ReadsReachADisk(const std::string& parent);

// A new folder with a unique name. The destructor removes it and its contents.
class ScratchFolder {
 public:
  // Also creates `parent` if it is missing. In that case the destructor removes
  // `parent` too, if it is empty by then.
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
