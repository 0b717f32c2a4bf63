// Helpers for the tests of scans.

#pragma once

#include <string>
#include <vector>

#include "aleph/scan.h"
#include "tests/plugin/support/database.h"

namespace aleph::test {

// Options with scan filters and nothing else of aleph.
inline rocks::Options ScanOptions(double last_level_bits_per_key = 32) {
  rocks::Options options;
  options.create_if_missing = true;
  options.disable_auto_compactions = true;
  options.max_file_opening_threads = 1;
  options.table_properties_collector_factories = {
      NewScanFilterFactory(last_level_bits_per_key)};
  return options;
}

// Writes one file with these keys, each with itself as its value.
inline void WriteFileOf(Database& db, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) Require(db->Put({}, key, key));
  db.Flush();
}

// The keys, joined by spaces, and then the status if it is an error.
inline std::string KeysOf(rocks::Iterator& scan) {
  std::string keys;
  for (scan.SeekToFirst(); scan.Valid(); scan.Next()) {
    keys += (keys.empty() ? "" : " ") + scan.key().ToString();
  }
  return scan.status().ok() ? keys : keys + scan.status().ToString();
}

// The same, followed by ", skipped <files>".
inline std::string Scanned(Database& db, const std::string& begin,
                           const std::string& end,
                           const rocks::ReadOptions& options = {}) {
  ScanStats stats{};
  const std::string keys = KeysOf(
      *NewScan(*db, options, db->DefaultColumnFamily(), begin, end, &stats));
  return keys + ", skipped " + std::to_string(stats.files_skipped);
}

}  // namespace aleph::test
