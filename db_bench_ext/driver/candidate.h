// A candidate is one of the things that a run compares: an SST filter or a
// memtable. This file makes candidates from the command line.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db_bench_ext/cli/flags.h"
#include "db_bench_ext/driver/options_file.h"
#include "plugin/policy/block_format.h"

namespace aleph::bench {

inline constexpr const char* kPolicyOption = "filter_policy";
inline constexpr const char* kMemTableOption = "memtable_factory";
inline constexpr const char* kBloomRatioOption =
    "memtable_prefix_bloom_size_ratio";
inline constexpr const char* kListenersOption = "listeners";
inline constexpr const char* kNoPolicy = "nullptr";

struct Candidate {
  std::string name;
  OptionMap options;  // The options in which it differs from the others.
  // The format that its filter blocks must have, if its name implies one.
  std::optional<internal::BlockFormat> format = {};

  bool IsFilter() const { return options.count(kPolicyOption) != 0; }
  const std::string& Policy() const { return options.at(kPolicyOption); }
  bool UsesAleph() const;
  // Whether it runs with alephlistener, as `auto` and a budget do.
  bool NeedsListener() const;
  // Whether --bits_per_key applies. It does not if the user gave a
  // filter_policy string, which has its own number of bits.
  bool FollowsBits() const { return name != Policy(); }
};

// From --bits_per_key or --bloom_bits. Empty if neither was given.
std::vector<double> TakeBitsList(Flags& flags);
// The same flag as one number, which defaults to 10.
double TakeBits(Flags& flags);

// The filters that --filters names, or else those in `usual`. For a name that
// ends in "-budget", `bits` is the real bits per key. For the others it is
// Bloom-equivalent: they get the rate that Bloom has at that size.
std::vector<Candidate> TakeFilters(Flags& flags, double bits,
                                   const Strings& usual = {"none", "bloom",
                                                           "ribbon", "aleph",
                                                           "aleph-compact"});

// Leaves out the candidate "none", which builds no filter.
std::vector<Candidate> WithoutNone(const std::vector<Candidate>& filters);

// The memtables that --memtables names, or else all. The Bloom filters are
// sized for one memtable of `entries`.
std::vector<Candidate> TakeMemTables(Flags& flags, double entries,
                                     double write_buffer_bytes);

// The policy's own description of itself, equal for equal settings. Fails for a
// string that gives no valid policy.
std::string CanonicalPolicy(const std::string& policy);

}  // namespace aleph::bench
