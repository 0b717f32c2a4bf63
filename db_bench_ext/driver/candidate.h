// The things that are compared: SST filters, or memtables.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db_bench_ext/cli/flags.h"
#include "db_bench_ext/driver/options_file.h"
#include "plugin/inspect/block_format.h"

namespace aleph::bench {

inline constexpr const char* kPolicyOption = "filter_policy";
inline constexpr const char* kMemTableOption = "memtable_factory";
inline constexpr const char* kBloomRatioOption =
    "memtable_prefix_bloom_size_ratio";
inline constexpr const char* kNoPolicy = "nullptr";

struct Candidate {
  std::string name;
  OptionMap options;  // All that sets it apart from the others.
  // What its filter blocks must be, where the name settles that.
  std::optional<internal::BlockFormat> format = {};

  bool IsFilter() const { return options.count(kPolicyOption) != 0; }
  const std::string& Policy() const { return options.at(kPolicyOption); }
  bool UsesAleph() const;
  // False for a filter_policy string, which has its own number of bits.
  bool FollowsBits() const { return name != Policy(); }
};

// From --bits_per_key or --bloom_bits. Empty if neither was given.
std::vector<double> TakeBitsList(Flags& flags);
double TakeBits(Flags& flags);

// Those that --filters names, or else `usual`, at that many bits per key: real
// ones for a name that ends in "-budget", and otherwise Bloom-equivalent ones.
std::vector<Candidate> TakeFilters(Flags& flags, double bits,
                                   const Strings& usual = {"none", "bloom",
                                                           "ribbon", "aleph",
                                                           "aleph-compact"});

// Leaves out the candidate "none", which builds no filter.
std::vector<Candidate> WithoutNone(const std::vector<Candidate>& filters);

// Those that --memtables names. The Blooms are sized for one memtable.
std::vector<Candidate> TakeMemTables(Flags& flags, double entries,
                                     double write_buffer_bytes);

// The policy's own description of itself, equal for equal settings. Fails for a
// string that gives no valid policy.
std::string CanonicalPolicy(const std::string& policy);

}  // namespace aleph::bench
