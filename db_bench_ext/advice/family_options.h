// Reads the options that affect each column family's filters from a database's
// OPTIONS file. The file is read as text, because RocksDB's own loader would
// need the application's code for values such as a custom comparator.

#pragma once

#include <rocksdb/table.h>

#include <map>
#include <optional>
#include <string>

#include "benchmarks/support/policy_text.h"
#include "db_bench_ext/driver/options_file.h"

namespace aleph::bench {

// A value of filter_policy. The default stands for one that is not known.
struct NamedPolicy : measure::ParsedPolicy {
  NamedPolicy() = default;
  explicit NamedPolicy(const std::string& value)
      : ParsedPolicy(measure::ParsePolicy(value)), text(value) {}

  std::string text;
};

struct FamilyOptions {
  // Whether anything goes into a filter.
  bool HasFilterKeys() const { return whole_keys || has_extractor; }

  NamedPolicy policy;
  bool has_listener = false;  // alephlistener
  // False for the plain and cuckoo tables, which take no filter policy.
  bool takes_policy = true;
  // False if a RocksDB from 7.0 on saved the options.
  bool reads_per_block = true;
  bool whole_keys = true;
  bool has_extractor = false;
  bool leveled = true;
  bool fifo = false;
  int level0_trigger = 4;
  // From optimize_filters_for_hits.
  bool last_level_unfiltered = false;
  // Empty if there is no OPTIONS file. Each SST file then decides for itself.
  std::optional<bool> partitioned;
  // Whether a filter partition also ends wherever an index partition does.
  bool cut_with_index = true;
  // Only those fields that shape a filter are set.
  rocksdb::BlockBasedTableOptions table;
};

class DatabaseOptions {
 public:
  explicit DatabaseOptions(const std::string& folder);

  // Empty if there is no OPTIONS file, or it lacks the family.
  std::optional<FamilyOptions> Of(const std::string& family) const;

 private:
  OptionMap database_;  // The sections Version and DBOptions.
  std::map<std::string, OptionMap> by_heading_;
};

}  // namespace aleph::bench
