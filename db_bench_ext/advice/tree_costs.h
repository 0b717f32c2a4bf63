// What the filters of one family's files cost, as they are and under a goal.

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
  // `files` are as SpreadLookups() needs them.
  TreeCosts(std::vector<SurveyedFile> files, const FamilyOptions& options);

  bool OrderKnown() const { return lookups_.order_known; }
  // Whether level 0 has more files than compactions usually leave there.
  bool Backlog() const { return backlog_; }
  // By one lookup.
  double FiltersAsked() const;

  Cost Today() const;
  Cost Under(internal::RateGoal goal) const;

 private:
  std::vector<double> Rates(const internal::RateGoal& goal) const;

  std::vector<SurveyedFile> files_;
  Lookups lookups_;
  bool one_rate_;
  bool backlog_ = false;
  // How many more filters a lookup asks in level 0 now than it usually does.
  double passing_filters_ = 0;
  // How many more bits per key the tree's usual shape takes than this one.
  double coming_bits_ = 0;
};

}  // namespace aleph::bench
