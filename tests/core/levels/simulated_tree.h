// Simulates leveled compaction with dynamic level sizes, for tests of RateRule.
//
// No key is stored. A file is a key range and a number of keys that are spread
// evenly over it. The rule is told what it would be in RocksDB: which files are
// written, but not which are read or trivially moved.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/builder/block_builder.h"
#include "core/levels/rate_rule.h"

namespace aleph::internal {

class SimulatedTree {
 public:
  static constexpr int kLastLevel = 6;

  struct Moment {
    // The mean number of filters that a lookup of an absent key asks, and of
    // reads that it wastes.
    double filters = 0;
    double waste = 0;
    double bits_per_key = 0;
  };

  SimulatedTree(const RateGoal& goal, double flush_keys, uint64_t seed)
      : goal_(goal), flush_keys_(flush_keys), random_(seed) {}

  void Flush() {
    const double keys = flush_keys_ * (0.9 + 0.2 * Uniform());
    total_ += keys;
    levels_[0].push_back(Write({FilePlace::kFlush, false}, Uniform() / keys,
                               1 - Uniform() / keys, keys, {}));
    if (levels_[0].size() < 4) return;
    const int base = BaseLevel();
    Compact(std::exchange(levels_[0], {}), base);
    for (int level = base; level < kLastLevel; ++level) {
      auto& files = levels_[level];
      while (KeysOf(files) > Target(level)) {
        // RocksDB takes the file that overlaps least, which is the densest.
        const auto densest = std::max_element(
            files.begin(), files.end(), [](const File& a, const File& b) {
              return a.Density() < b.Density();
            });
        const File file = *densest;
        files.erase(densest);
        Compact({file}, level + 1);
      }
    }
  }

  // The rule forgets everything, as when the database is opened again.
  void Reopen() {
    rule_ = RateRule();
    options_.layered = true;
  }

  Moment Measure() const {
    Moment moment;
    for (const auto& files : levels_) {
      for (const File& file : files) {
        moment.filters += file.end - file.begin;
        moment.waste += (file.end - file.begin) * file.cost.rate;
        moment.bits_per_key += file.keys * file.cost.bits_per_key / total_;
      }
    }
    return moment;
  }

  double Keys() const { return total_; }
  // The number of levels in use, without level 0.
  int Levels() const { return 1 + kLastLevel - BaseLevel(); }

 private:
  // `begin` and `end` are places in the key space, which goes from 0 to 1.
  struct File {
    double Density() const { return keys / (end - begin); }

    uint64_t id;
    double begin;
    double end;
    double keys;
    FilterCost cost;
  };

  static double KeysOf(const std::vector<File>& files) {
    double keys = 0;
    for (const File& file : files) keys += file.keys;
    return keys;
  }
  static std::string KeyAt(double place) {
    std::string key(8, '\0');
    Put(key.data(), __builtin_bswap64(static_cast<uint64_t>(place * 0x1p63)));
    return key;
  }
  double Uniform() { return std::uniform_real_distribution<>()(random_); }
  double Target(int level) const {
    return KeysOf(levels_[kLastLevel]) / std::pow(10, kLastLevel - level);
  }
  int BaseLevel() const {
    int level = kLastLevel;
    while (level > 1 && Target(level) > 3 * flush_keys_) --level;
    return level;
  }

  void Compact(std::vector<File> inputs, int level) {
    double begin = 1;
    double end = 0;
    const auto span = [&] {
      for (const File& file : inputs) {
        begin = std::min(begin, file.begin);
        end = std::max(end, file.end);
      }
    };
    const auto apart = [&](const File& file) {
      return file.end < begin || end < file.begin;
    };
    span();
    auto& files = levels_[level];
    const auto read = std::partition(files.begin(), files.end(), apart);
    inputs.insert(inputs.end(), read, files.end());
    files.erase(read, files.end());
    if (inputs.size() == 1) {
      files.push_back(inputs[0]);  // A trivial move: the rule is not told.
      return;
    }
    span();
    bool bottommost = true;
    for (int deeper = level + 1; deeper <= kLastLevel; ++deeper) {
      bottommost = bottommost && std::all_of(levels_[deeper].begin(),
                                             levels_[deeper].end(), apart);
    }

    std::set<uint64_t> ids;
    for (const File& file : inputs) ids.insert(file.id);
    // Files double in size with each level, or billions of keys would take too
    // many files to simulate.
    const double file_keys = 3 * flush_keys_ * std::pow(2, level - BaseLevel());
    const auto count = static_cast<int>(std::ceil(KeysOf(inputs) / file_keys));
    const auto cut = [&](int i) {
      return i == count ? end : begin + (end - begin) * i / count;
    };
    for (int i = 0; i < count; ++i) {
      double keys = 0;
      for (const File& file : inputs) {
        keys +=
            file.Density() * std::max(0.0, std::min(file.end, cut(i + 1)) -
                                               std::max(file.begin, cut(i)));
      }
      const double first = i == 0 ? begin : std::nextafter(cut(i), 1.0);
      files.push_back(Write({level, bottommost}, first, cut(i + 1), keys, ids));
    }
  }

  // The rule finds a compaction's inputs by asking the new filter for their
  // keys. Here each key's hash is the id of its file, so `inputs` can answer.
  File Write(FilePlace place, double begin, double end, double keys,
             const std::set<uint64_t>& inputs) {
    constexpr int kGaps = 24;
    FileOutline outline{place, keys, {}};
    ++files_;
    for (int i = 0; i <= kGaps; ++i) {
      outline.sample.push_back(
          {KeyAt(i == kGaps ? end : begin + (end - begin) * i / kGaps),
           files_});
    }
    FilterCost cost = rule_.Choose(goal_, options_, outline);
    // The real builder gives the size for a rate, or the rate for a size.
    const BlockBuilder builder({cost.rate, Layout::kCompact});
    const auto count = static_cast<uint64_t>(keys);
    if (goal_.kind == RateGoal::Kind::kBudget) {
      cost.rate = builder.EstimateRate(
          count, static_cast<size_t>(cost.bits_per_key * keys / 8));
    } else {
      cost.bits_per_key =
          8 * static_cast<double>(builder.EstimateBytes(count)) / keys;
    }
    rule_.Replace(place, outline.Range(),
                  [&](uint64_t id) { return inputs.count(id) != 0; });
    rule_.Add(goal_, options_, outline, cost);
    return {files_, begin, end, keys, cost};
  }

  const RateGoal goal_;
  const double flush_keys_;
  std::mt19937_64 random_;
  RateRule rule_;
  TreeOptions options_;
  std::vector<std::vector<File>> levels_{kLastLevel + 1};
  uint64_t files_ = 0;
  double total_ = 0;
};

}  // namespace aleph::internal
