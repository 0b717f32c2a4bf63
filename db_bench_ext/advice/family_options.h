// What a database's OPTIONS file says of each family's filters. It is read as
// text, since RocksDB would need the owner's code for some of its values.

#pragma once

#include <rocksdb/table.h>

#include <map>
#include <optional>
#include <string>

#include "db_bench_ext/driver/options_file.h"

namespace aleph::bench {

struct FamilyOptions {
  std::optional<double> bits_per_key;  // Bloom-equivalent, if the policy says.
  bool rates_by_level = false;         // It has auto_rates or a budget already.
  bool leveled = true;
  bool fifo = false;
  int level0_trigger = 4;
  bool last_level_unfiltered = false;
  // Empty if the options do not say, and the files must.
  std::optional<bool> partitioned;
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
