// Reads the options that affect each column family's filters from a database's
// OPTIONS file. The file is read as text, because RocksDB's own loader would
// need the application's code for values such as a custom comparator.

#pragma once

#include <rocksdb/table.h>

#include <map>
#include <optional>
#include <string>

#include "db_bench_ext/driver/options_file.h"

namespace aleph::bench {

struct FamilyOptions {
  std::optional<double> bits_per_key;  // Bloom-equivalent, if the policy says.
  // Whether the policy already has auto_rates or a budget.
  bool rates_by_level = false;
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
  std::map<std::string, OptionMap> by_heading_;
};

}  // namespace aleph::bench
