#include "db_bench_ext/data/database.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/files.h"
#include "db_bench_ext/data/coding.h"

namespace aleph::bench {
namespace {

// Pebble began with RocksDB's formats. It marks a folder that has left them.
void RefusePebble(const std::string& folder) {
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(folder, absent)) {
    const std::string name = file.path().filename();
    if (absl::StartsWith(name, "marker.format-version.")) {
      Fail("{} is in one of Pebble's own formats, which RocksDB cannot read.",
           folder);
    }
  }
}

std::string CurrentManifestPath(const std::string& folder) {
  if (!std::filesystem::exists(folder + "/CURRENT")) {
    Fail(
        "{} is not a RocksDB database: it has no file named CURRENT. Name the "
        "folder that holds the MANIFEST.",
        folder);
  }
  const Strings current = Split(ReadFile(folder + "/CURRENT"), "\n");
  if (current.size() != 1 || !absl::StartsWith(current[0], "MANIFEST-")) {
    Fail("{}/CURRENT names no MANIFEST: it is damaged, or encrypted.", folder);
  }
  return folder + '/' + current[0];
}

std::map<uint64_t, ManifestFamily> CurrentManifest(const std::string& folder) {
  const auto [path, log] =
      ReadNewestFile([&] { return CurrentManifestPath(folder); });
  try {
    return ReplayManifest(log);
  } catch (const Damaged& damage) {
    Fail("{} is damaged, or encrypted: {}.", path, damage.what());
  }
}

// Returns the file's path, or "" if no folder has it. Another database may keep
// a file of the same number in one of the folders, so a file of the right size
// is preferred.
std::string FindFile(uint64_t number, uint64_t bytes, const Strings& folders) {
  std::string found;
  for (const char* ending : {"sst", "ldb"}) {
    for (const std::string& folder : folders) {
      std::string path = fmt::format("{}/{:06}.{}", folder, number, ending);
      std::error_code error;
      if (std::filesystem::file_size(path, error) == bytes) return path;
      if (!error && found.empty()) found = path;
    }
  }
  return found;
}

// Leaves out the files that it does not find, and names them in `missing`.
Database ListFiles(const Strings& folders, std::set<std::string>& missing) {
  Database database;
  for (auto& [id, listed] : CurrentManifest(folders[0])) {
    const auto family =
        std::make_shared<Family>(Family{listed.name, listed.comparator});
    database.families.push_back(family);
    const size_t first = database.files.size();
    for (auto& [number, file] : listed.files) {
      const std::string path = FindFile(number, file.bytes, folders);
      if (path.empty()) {
        missing.insert(fmt::format("{:06}.sst", number));
      } else {
        const std::string name = std::filesystem::path(path).filename();
        database.files.push_back({std::move(file), name, path, family});
      }
    }
    std::stable_sort(
        database.files.begin() + first, database.files.end(),
        [](const auto& a, const auto& b) { return a.level < b.level; });
  }
  return database;
}

}  // namespace

Database ReadDatabase(const std::string& folder, const Strings& more_folders) {
  RefusePebble(folder);
  Strings folders = more_folders;
  folders.insert(folders.begin(), folder);
  // A compaction may delete a file just after it was listed, so list again. A
  // file that is missing from two listings in a row is really missing.
  std::set<std::string> before;
  for (int tries = 1;; ++tries) {
    std::set<std::string> missing;
    Database database = ListFiles(folders, missing);
    if (missing.empty()) return database;
    if (before.count(*missing.begin()) != 0) {
      Fail(
          "{} of the database's SST files, such as {}, {} not in {}. If it "
          "keeps files in other folders (db_paths or cf_paths), name them with "
          "--db_paths=DIR,DIR.",
          missing.size(), *missing.begin(), missing.size() == 1 ? "is" : "are",
          absl::StrJoin(folders, " or "));
    }
    if (tries == kMostListings) {
      Fail("the database in {} changes too fast. Read a checkpoint.", folder);
    }
    before = missing;
  }
}

}  // namespace aleph::bench
