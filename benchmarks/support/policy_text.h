// Reads a value of the filter_policy option, with the same parsers that a
// database uses: the plugin's for alephfilter, and RocksDB's for its own.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugin/inspect/block_format.h"

namespace aleph::measure {

struct ParsedPolicy {
  // The policy's Name(), as SST files record it.
  std::string name;
  bool is_aleph = false;

  // The rest describe what the policy writes. For alephfilter with write_as,
  // that is the built-in filter, whatever its other options say.

  // The Bloom-equivalent bits per key. Empty if the policy is set by a rate or
  // a budget, writes no filter, or is a third party's.
  std::optional<double> bloom_bits;
  // Whether auto_rates or budget_bits_per_key is in effect.
  bool rates_by_level = false;
  // The formats that the filter of a large bottommost file may have. Empty for
  // a third-party policy.
  std::vector<internal::BlockFormat> formats;
};

// Every field has its default if `text` gives no valid policy in this program.
// Unknown options, such as those of a later release, are ignored.
ParsedPolicy ParsePolicy(const std::string& text);

}  // namespace aleph::measure
