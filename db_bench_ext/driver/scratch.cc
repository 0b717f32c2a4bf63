#include "db_bench_ext/driver/scratch.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/files.h"

namespace aleph::bench {

std::string ScratchParent(Flags& flags) {
  const char* temporary = std::getenv("TMPDIR");
  const bool named = temporary != nullptr && *temporary != '\0';
  return flags.Take("db").value_or(named ? temporary : "/tmp");
}

ScratchFolder::ScratchFolder(const std::filesystem::path& parent) {
  std::error_code error;
  const auto home = weakly_canonical(absolute(parent), error);
  for (auto folder = home; !error && !exists(folder, error);
       folder = folder.parent_path()) {
    created_parents_.push_back(folder);
  }
  if (!error) create_directories(home, error);
  std::string name = home / "db_bench_ext-XXXXXX";
  if (!error && mkdtemp(name.data()) == nullptr) {
    error.assign(errno, std::generic_category());
  }
  if (error) {
    RemoveCreatedParents();
    Fail("cannot make a scratch folder in {}: {}. Name another with --db=DIR.",
         parent.string(), error.message());
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
  RemoveCreatedParents();
}

bool ScratchFolder::InMemory() const {
  struct statfs system {};
  return statfs(path_.c_str(), &system) == 0 && system.f_type == TMPFS_MAGIC;
}

void ScratchFolder::RemoveCreatedParents() const {
  for (const auto& folder : created_parents_) rmdir(folder.c_str());
}

bool ReadsReachADisk(const std::string& parent) {
  const ScratchFolder folder(parent);
  const std::string path = folder.Path() / "probe";
  WriteFile(path, "");
  const int file = open(path.c_str(), O_RDONLY | O_DIRECT);
  return file >= 0 && close(file) == 0 && !folder.InMemory();
}

}  // namespace aleph::bench
