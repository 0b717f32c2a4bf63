#include "core/levels/tree_picture.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace aleph::internal {
namespace {

// RocksDB stops writes at 36 files in level 0, so older ones have moved down.
constexpr size_t kMaxLevel0Runs = 40;
// A level gets about this many marks, but a file no fewer than kLeastMarks.
constexpr double kMarksPerLevel = 128;
constexpr size_t kLeastMarks = 4;
// A compaction shrinks a level this much only after a mass deletion, which may
// have emptied other levels without writing any file.
constexpr double kCollapseRatio = 4;
// The lookups that Measure() tries.
constexpr int kProbes = 128;

}  // namespace

bool TreePicture::ShowsCollapse(const FileOutline& file) const {
  if (!file.place.bottommost) return false;
  size_t count = 0;
  double keys = 0;
  ForEachRun([&](int level, const SortedRun& run) {
    if (level < file.place.level) return;
    const auto end = run.marks().upper_bound(file.sample.back().key);
    for (auto at = run.marks().lower_bound(file.sample.front().key); at != end;
         ++at) {
      if (at->second.assumed) continue;
      ++count;
      keys += at->second.keys;
    }
  });
  // A tiny file may meet a few heavy marks by chance.
  return count > 2 * kLeastMarks && keys > kCollapseRatio * file.keys;
}

bool TreePicture::AssumeBeneath(const FileOutline& file, const Unseen& unseen) {
  const int level = file.place.level;
  if (file.place.bottommost || level < 1 || whole_) return false;
  const auto unknown = [&](const SampledKey& at) {
    if (old_ground_ &&
        (at.key < old_ground_->first || old_ground_->last < at.key)) {
      return false;
    }
    return std::none_of(
        levels_.upper_bound(level), levels_.end(),
        [&](const auto& run) { return run.second.FileAt(at.key) != nullptr; });
  };

  bool assumed = false;
  const auto end = file.sample.end();
  for (auto first = std::find_if(file.sample.begin(), end, unknown);
       first != end;) {
    const auto last = std::find_if_not(first, end, unknown);
    const FileOutline older{file.place, 0, {first, last}};
    // A few keys may well fall between two files that are known.
    if (older.sample.size() >= kLeastMarks) {
      const double keys = unseen.fan_out * file.keys *
                          static_cast<double>(older.sample.size()) /
                          static_cast<double>(file.sample.size());
      AddMarks(levels_[level + 1], older,
               {++files_, 0, keys, unseen.cost, true});
      assumed = true;
    }
    first = std::find_if(last, end, unknown);
  }
  return assumed;
}

void TreePicture::Replace(const FilePlace& place, const KeyRange& range,
                          const Holds& holds) {
  if (place.level == FilePlace::kFlush) return;
  if (place.bottommost && flushes_ != 0 && levels_.empty()) whole_ = true;
  const auto always = [](const std::string&, const Mark&) { return true; };
  const auto rewritten = [&](const std::string&, const Mark& mark) {
    return mark.assumed || holds(mark.hash);
  };
  // Compactions drop deleted keys, so a missing key proves nothing. A file that
  // must have been read counts as read once the outputs have spanned it: one
  // just above a bottommost output, or between the output and a known input.
  bool read_above = false;
  const auto replace_above = [&](SortedRun& run, bool must_have_been_read) {
    if (must_have_been_read) run.Pass(range);
    const size_t marks = run.marks().size();
    run.RemoveIf(range, rewritten);
    // One key in the filter may be a false positive.
    read_above = read_above || run.marks().size() + 1 < marks;
  };

  const bool from_level0 = place.bottommost && !HasLevelAbove(place.level);
  for (SortedRun& run : level0_) replace_above(run, from_level0);
  level0_.erase(
      std::remove_if(level0_.begin(), level0_.end(),
                     [](const SortedRun& run) { return run.marks().empty(); }),
      level0_.end());

  for (auto& [level, run] : levels_) {
    if (level < place.level) {
      replace_above(
          run, read_above || (place.bottommost && level == place.level - 1));
    } else if (place.bottommost) {
      run.RemoveIf(range, always);
    } else if (level == place.level) {
      // A file here that was not read has moved down in the meantime.
      run.RemoveIf(range, [&](const std::string& key, const Mark& mark) {
        if (!rewritten(key, mark)) levels_[place.level + 1].Add(key, mark);
        return true;
      });
    }
  }
}

void TreePicture::Add(const FileOutline& file, const FilterCost& cost) {
  const int level = file.place.level;
  if (level == FilePlace::kFlush && flushes_ < 2) {
    ++flushes_;
    const KeyRange range = file.Range();
    const KeyRange before = old_ground_.value_or(range);
    old_ground_ = {std::max(range.first, before.first),
                   std::min(range.last, before.last)};
  }
  AddMarks(level < 1 ? level0_.emplace_back() : levels_[level], file,
           {++files_, 0, file.keys, cost, false});

  if (level0_.size() > kMaxLevel0Runs) {
    SortedRun& below = levels_.empty() ? levels_[1] : levels_.begin()->second;
    for (const auto& [key, mark] : level0_.front().marks()) {
      below.Add(key, mark);
    }
    level0_.pop_front();
  }
}

TreePicture::Beneath TreePicture::Under(const FileOutline& file) const {
  Beneath beneath;
  if (file.place.bottommost) return beneath;
  const KeyRange range = file.Range();
  const auto count = [&](const SortedRun& run) {
    beneath.keys += run.KeysIn(range);
    for (const SampledKey& each : file.sample) {
      if (const Mark* mark = run.FileAt(each.key)) {
        beneath.keys_per_mark = std::max(beneath.keys_per_mark, mark->keys);
      }
    }
  };
  const std::vector<const SortedRun*> inputs = LikelyInputs(file);
  ForEachRun([&](int level, const SortedRun& run) {
    const bool older_in_level0 =
        level == 0 && file.place.level == 0 &&
        std::count(inputs.begin(), inputs.end(), &run) == 0;
    if (level > file.place.level || older_in_level0) count(run);
  });
  // Something does lie beneath. If nothing is known there, it has moved down
  // from the file's own level.
  const auto own = levels_.find(file.place.level);
  if (beneath.keys + beneath.keys_per_mark == 0 && own != levels_.end()) {
    count(own->second);
  }
  return beneath;
}

TreePicture::Shape TreePicture::Measure() const {
  double keys = 0;
  ForEachRun([&](int, const SortedRun& run) { keys += run.Keys(); });
  Shape shape;
  if (keys == 0) return shape;

  // A probe falls at every `stride`th key, so lookups are spread as keys are.
  const double stride = keys / kProbes;
  double passed = stride / 2;
  ForEachRun([&](int, const SortedRun& run) {
    for (const auto& at : run.marks()) {
      const Mark& mark = at.second;
      shape.share_bits -= mark.keys / keys * std::log2(mark.cost.share);
      passed += mark.keys;
      const double probes = std::floor(passed / stride);
      if (probes == 0) continue;
      passed -= probes * stride;
      ForEachRun([&](int level, const SortedRun& asked) {
        const Mark* file = asked.FileAt(at.first);
        if (file == nullptr) return;
        shape.waste += file->cost.rate * probes / kProbes;
        shape.shares += file->cost.share * probes / kProbes;
        (level == 0 ? shape.level0_filters : shape.deeper_filters) +=
            probes / kProbes;
      });
    }
  });
  return shape;
}

TreePicture::Totals TreePicture::TotalsBesides(const FileOutline& file) const {
  const KeyRange range = file.Range();
  const std::vector<const SortedRun*> inputs = LikelyInputs(file);
  Totals totals;
  ForEachRun([&](int, const SortedRun& run) {
    const bool read = std::count(inputs.begin(), inputs.end(), &run) != 0;
    for (const auto& [key, mark] : run.marks()) {
      if (read && range.first <= key && key <= range.last) continue;
      totals.keys += mark.keys;
      totals.bits += mark.keys * mark.cost.bits_per_key;
    }
  });
  return totals;
}

size_t TreePicture::Marks() const {
  size_t marks = 0;
  ForEachRun([&](int, const SortedRun& run) { marks += run.marks().size(); });
  return marks;
}

// A compaction reads its output level, and then adjacent sorted runs until it
// has about the file's keys: those above, or within level 0 the newest.
std::vector<const SortedRun*> TreePicture::LikelyInputs(
    const FileOutline& file) const {
  std::vector<const SortedRun*> inputs;
  if (file.place.level == FilePlace::kFlush) return inputs;
  const KeyRange range = file.Range();
  double missing = file.keys;
  const auto offer = [&](const SortedRun& run) {
    const double keys = run.KeysIn(range);
    if (!inputs.empty() && missing < keys / 2) return false;
    inputs.push_back(&run);
    missing -= keys;
    return true;
  };
  for (auto at =
           std::make_reverse_iterator(levels_.upper_bound(file.place.level));
       at != levels_.rend(); ++at) {
    if (!offer(at->second)) return inputs;
  }
  for (auto at = level0_.rbegin(); at != level0_.rend() && offer(*at);) ++at;
  return inputs;
}

// `whole` stands for the whole file.
void TreePicture::AddMarks(SortedRun& run, const FileOutline& file,
                           const Mark& whole) {
  const auto wanted = static_cast<size_t>(kMarksPerLevel * whole.keys /
                                          (run.Keys() + whole.keys));
  const size_t last = file.sample.size() - 1;
  const size_t count = std::min(std::max(wanted, kLeastMarks), last + 1);
  Mark mark = whole;
  mark.keys /= static_cast<double>(count);
  for (size_t i = 0; i < count; ++i) {
    const SampledKey& each = file.sample[i == 0 ? 0 : i * last / (count - 1)];
    mark.hash = each.hash;
    run.Add(each.key, mark);
  }
}

bool TreePicture::HasLevelAbove(int level) const {
  return std::any_of(levels_.begin(), levels_.lower_bound(level),
                     [](const auto& at) { return !at.second.marks().empty(); });
}

}  // namespace aleph::internal
