#include "db_bench_ext/base/files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "benchmarks/support/interrupt.h"
#include "db_bench_ext/base/fail.h"

namespace aleph::bench {

std::string ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 1 << 16> chunk{}; file;) {
    ThrowIfInterrupted();
    file.read(chunk.data(), chunk.size());
    text.append(chunk.data(), file.gcount());
  }
  if (!file.eof()) Fail("cannot read {}: {}", path, std::strerror(errno));
  return text;
}

std::pair<std::string, std::string> ReadNewestFile(
    const std::function<std::string()>& newest) {
  for (std::string path = newest();;) {
    try {
      return {path, ReadFile(path)};
    } catch (const std::runtime_error&) {
      ThrowIfInterrupted();
      const std::string before = std::exchange(path, newest());
      if (path == before) throw;
    }
  }
}

void WriteFile(const std::string& path, std::string_view text) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  // The file that any symbolic link points to.
  const fs::path target = fs::weakly_canonical(path, error);
  // A device, a pipe or a file in a read-only folder cannot be replaced by a
  // rename, and is written in place.
  const bool in_place = error || is_symlink(target, error) ||
                        (exists(old) && !is_regular_file(old)) ||
                        access(target.parent_path().c_str(), W_OK) != 0;
  const fs::path draft =
      in_place
          ? fs::path(path)
          : target.parent_path() / fmt::format(".db_bench_ext-{}", getpid());
  std::FILE* file = std::fopen(draft.c_str(), in_place ? "w" : "wx");
  if (file == nullptr) Fail("cannot write {}: {}", path, std::strerror(errno));
  if (!in_place && exists(old)) {
    fs::permissions(draft, old.permissions(), error);
  }
  bool done = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  done = std::fclose(file) == 0 && done;
  if (done && (in_place || std::rename(draft.c_str(), target.c_str()) == 0)) {
    return;
  }
  const int cause = errno;
  if (!in_place) fs::remove(draft, error);
  Fail("cannot write {}: {}", path, std::strerror(cause));
}

void WriteStandardOutput(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
      std::fflush(stdout) != 0) {
    Fail("cannot write to standard output: {}", std::strerror(errno));
  }
}

std::string ReadHead(const std::string& path, size_t bytes) {
  std::string head(bytes, '\0');
  head.resize(std::ifstream(path).read(head.data(), bytes).gcount());
  return head;
}

}  // namespace aleph::bench
