// Chooses each file's rate from the picture of its column family's tree.
//
// A lookup asks one filter in each sorted run, and wastes the sum of their
// rates. For a given memory that sum is least when each rate is in proportion
// to its run's keys (Dayan, Athanassoulis and Idreos, "Monkey: Optimal
// Navigable Key-Value Store", 2017). So a file's rate follows its share: its
// keys, over those and the keys beneath its range.

#pragma once

#include <map>
#include <vector>

#include "core/levels/tree_picture.h"

namespace aleph::internal {

// What is held fixed.
struct RateGoal {
  enum class Kind {
    kWaste,   // Waste as many reads as giving every file the rate `value`.
    kBudget,  // Take `value` bits per key.
  };
  // A block takes from about 1 bit per key, at a rate of a half, to 30 at the
  // least rate. A budget leaves the levels room on both sides.
  static constexpr double kLeastBudgetBits = 2;
  static constexpr double kMostBudgetBits = 28;

  // The rate of every file, where there is nothing to gain.
  double OneRate() const;
  // No file gets a lower one.
  double LeastRate() const;

  Kind kind;
  double value;
};

// What RocksDB's options say of the tree.
struct TreeOptions {
  bool universal = false;
  // The last level's size, over that of the level above, at the least.
  double least_fan_out = 10;
  int level0_trigger = 4;  // At least 1.
  // The database had files at very different rates when it opened.
  bool layered = false;
};

// For a tree whose sorted runs have `keys` and each span all keys: the rate
// that the rule gives each, once every file has been rewritten. Oldest first.
std::vector<double> SettledRates(const RateGoal& goal,
                                 const std::vector<double>& keys);

// One thread at a time may call. Methods throw std::bad_alloc.
class RateRule {
 public:
  // What every file gets where nothing is known or there is nothing to gain.
  static FilterCost OneRate(const RateGoal& goal);

  // The filter for `file`. Under a budget its bits count, and else its rate.
  FilterCost Choose(const RateGoal& goal, const TreeOptions& options,
                    const FileOutline& file);

  // Call for each finished filter block, and then Add() for its whole file.
  void Replace(const FilePlace& place, const KeyRange& range,
               const TreePicture::Holds& holds) {
    picture_.Replace(place, range, holds);
  }
  void Add(const RateGoal& goal, const TreeOptions& options,
           const FileOutline& file, const FilterCost& cost);

 private:
  // Follows the last dozen values.
  struct Mean {
    void Add(double sample);

    double value = 0;
    int samples = 0;
  };

  double Share(const FileOutline& file,
               const TreePicture::Beneath& beneath) const;
  double FiltersPerLookup(const TreeOptions& options) const;
  double RateFor(double one_rate, const TreeOptions& options,
                 double share) const;
  double Restraint(double one_rate) const;
  double BitsFor(double budget, const FileOutline& file, double share) const;

  TreePicture picture_;
  // The tree as each flush found it, which is the tree over time. All but the
  // first begin after a compaction.
  Mean level0_filters_;
  Mean deeper_filters_;
  Mean waste_;
  Mean shares_;
  Mean share_bits_;
  // The share of the last file written to each level.
  std::map<int, double> last_share_;
  int flushes_ = 0;
  bool had_older_files_ = false;
};

}  // namespace aleph::internal
