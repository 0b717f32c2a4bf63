// Computes the memory and wasted reads of one column family's filters, as they
// are and as aleph or Ribbon would build them. The rates come from the policy's
// own Allocate(), which is called as if every sorted run were being rewritten.

#pragma once

#include <string>
#include <vector>

#include "core/levels/allocator.h"
#include "db_bench_ext/advice/survey.h"

namespace aleph::bench {

// Ribbon for flushes too, which by default get Bloom.
std::string RibbonPolicy(double bits);

struct Cost {
  double bytes = 0;
  double wasted_reads = 0;  // In one lookup of an absent key.
};

class TreeCosts {
 public:
  // `files` must be of one column family, by level and name, and each have
  // keys.
  TreeCosts(std::vector<SurveyedFile> files, FamilyOptions options);

  // False if the order of the keys cannot be told from their bytes. Every
  // lookup is then assumed to check every sorted run.
  bool OrderKnown() const { return order_known_; }
  // Whether level 0 has more files than compactions usually leave there.
  bool Backlog() const {
    return !one_rate_ && options_.leveled &&
           level0_asked_ > options_.level0_trigger;
  }
  // The mean number of filters that one lookup checks.
  double FiltersAsked() const { return asked_; }
  // The same, averaged over time if writes went on like the latest. That counts
  // only as many as `auto` would.
  double FiltersUsuallyAsked() const;
  // Whether writes would fill a level 0 that is empty now.
  bool Level0Empty() const {
    return !one_rate_ && options_.leveled && spans_.back().level != 0;
  }

  // With each file's `rate`.
  Cost Today() const { return today_; }
  Cost Estimate(const internal::RateGoal& goal) const;
  // Under RocksDB's Ribbon filter, at these Bloom-equivalent bits per key.
  Cost EstimateRibbon(double bits) const;

 private:
  // Neighbouring files of one level, which get the same rate.
  struct Group {
    std::vector<SurveyedFile> files;
    double lookups = 0;  // The fraction of lookups that check one of them.
  };

  FamilyOptions options_;
  // The deepest level is first, and the newest file of level 0 is last.
  std::vector<Group> groups_;
  std::vector<internal::Span> spans_;  // One for each group.
  Cost today_;
  double asked_ = 0;
  double level0_asked_ = 0;  // 0 if nothing lies below level 0.
  bool order_known_;
  // Whether aleph would give every file the same rate.
  bool one_rate_;
};

}  // namespace aleph::bench
