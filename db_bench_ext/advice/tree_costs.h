// Computes the memory and wasted reads of one column family's filters, as they
// are and as aleph would build them for a RateGoal.

#pragma once

#include <vector>

#include "core/levels/rate_rule.h"
#include "db_bench_ext/advice/lookups.h"
#include "db_bench_ext/advice/survey.h"

namespace aleph::bench {

struct Cost {
  double bytes = 0;
  double wasted_reads = 0;  // In one lookup of an absent key.
};

class TreeCosts {
 public:
  // `files` must meet the requirements of SpreadLookups().
  TreeCosts(std::vector<SurveyedFile> files, const FamilyOptions& options);

  bool OrderKnown() const { return lookups_.order_known; }
  // Whether level 0 has more files than compactions usually leave there.
  bool Backlog() const { return backlog_; }
  // The mean number of filters that one lookup checks.
  double FiltersAsked() const;

  Cost Today() const;
  Cost Estimate(internal::RateGoal goal) const;

 private:
  std::vector<double> Rates(const internal::RateGoal& goal) const;

  std::vector<SurveyedFile> files_;
  Lookups lookups_;
  // Whether aleph would give every file the same rate.
  bool one_rate_;
  bool backlog_ = false;
  // How many more level-0 filters a lookup checks than it does on average.
  double extra_level0_filters_ = 0;
  // How many more bits per key a universal tree needs on average than in its
  // current shape.
  double extra_bits_per_key_ = 0;
};

}  // namespace aleph::bench
