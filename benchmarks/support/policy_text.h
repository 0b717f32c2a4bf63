// Reads a value of the filter_policy option, with the same parsers that a
// database uses: the plugin's for alephfilter, and RocksDB's for its own.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugin/policy/block_format.h"

namespace aleph::measure {

struct ParsedPolicy {
  // False if the text names a third party's policy, or is invalid. Every other
  // field then has its default.
  bool known = false;
  // The policy's Name(), as SST files record it. Empty for "nullptr".
  std::string name;
  bool is_aleph = false;
  // False for "nullptr", and for alephfilter with prefixes=false.
  bool filters_seeks = false;

  // The rest describe what the policy writes. For alephfilter with write_as,
  // that is the built-in filter, whatever its other options say.

  bool writes_filters = false;
  // The Bloom-equivalent bits per key. Empty if the policy is set by a rate or
  // a budget, writes no filter, or is a third party's.
  std::optional<double> bloom_bits;
  // Whether auto_rates or budget_bits_per_key is in effect.
  bool rates_by_level = false;
  std::optional<double> budget_bits;
  // The formats that the filter of a large bottommost file may have. Empty for
  // a third-party policy.
  std::vector<internal::BlockFormat> formats;
};

// Unknown options, such as those of a later release, are ignored.
ParsedPolicy ParsePolicy(const std::string& text);

}  // namespace aleph::measure
