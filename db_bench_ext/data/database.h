// The live SST files of a RocksDB database. Nothing here opens the database or
// changes it, so another process may have it open.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "db_bench_ext/base/lists.h"
#include "db_bench_ext/data/manifest.h"

namespace aleph::bench {

struct Family {
  std::string name;
  std::string comparator;
};

struct LiveFile : ManifestFile {
  std::string name;
  std::string path;
  std::shared_ptr<const Family> family;
};

struct Database {
  std::vector<std::shared_ptr<const Family>> families;
  std::vector<LiveFile> files;  // By column family, level and name.
};

// How often to list a running database's files before giving up on a listing
// whose files all still exist.
inline constexpr int kMostListings = 50;

// Looks for each file in `folder`, then in `more_folders`. Fails with the cause
// if there is no database to read, or a file is in none of them.
Database ReadDatabase(const std::string& folder,
                      const Strings& more_folders = {});

}  // namespace aleph::bench
