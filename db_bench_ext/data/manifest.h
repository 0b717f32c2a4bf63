// Replays a database's MANIFEST, the log of added and deleted files.
//
// RocksDB lists the files only of a database that it can open. That needs every
// column family's comparator, every file in its place, and no format or option
// from a later release. The MANIFEST's format is the same in all releases.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace aleph::bench {

struct ManifestFile {
  int level;
  uint64_t bytes;
  // Its first and last user keys, in the order of the family's comparator.
  std::string first_key;
  std::string last_key;
};

struct ManifestFamily {
  std::string name;
  std::string comparator = "leveldb.BytewiseComparator";
  std::map<uint64_t, ManifestFile> files = {};  // By number.
};

// The column families by id. Like RocksDB, it ignores an unfinished last write.
// Throws Damaged.
std::map<uint64_t, ManifestFamily> ReplayManifest(std::string_view log);

}  // namespace aleph::bench
