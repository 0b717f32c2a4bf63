#include "core/levels/inferred_tree.h"

#include <algorithm>
#include <utility>

namespace aleph::internal {
namespace {

// Files can be dropped unseen, as by DeleteFilesInRange(), so there must be a
// limit. A large tree has one span for each file.
constexpr size_t kMostSpans = size_t{1} << 18;

// Key counts that come from spans may be this far out, either way.
constexpr double kCountError = 2;

// Nothing says that a compaction is a manual one, after which a lookup may
// check a single filter. With this many sorted runs, of which the last level
// takes 0.9, that filter's rate is under 3.3 times the peer's.
constexpr double kMostRuns = 3.65;

}  // namespace

void InferredTree::Forget() {
  levels_.clear();
  snapshot_.map = KeyMap();
  snapshot_.complete = false;
  whole_ = false;
  most_runs_ = 1;
}

std::vector<Span> InferredTree::Spans() const {
  std::vector<Span> spans;
  for (const auto& [level, entries] : levels_) {
    for (const auto& [key, entry] : entries) spans.push_back(entry.span);
  }
  return spans;
}

InferredTree::Evidence InferredTree::Examine(Output& file,
                                             const KeyRange& range) {
  Evidence evidence;
  bool read_above = false;
  for (auto& [level, entries] : levels_) {
    if (level > file.level && !file.bottommost) break;
    // A bottommost output drops deleted keys, so a missing key proves nothing.
    // It has read the level just above it, and each level below one that it has
    // read.
    const bool must_be_read =
        file.bottommost && (read_above || level >= file.level - 1);
    const auto end = entries.upper_bound(range.last);
    for (auto at = entries.lower_bound(range.first); at != end; ++at) {
      const auto& [span, hash] = at->second;
      const bool held = !KeySample::IsSampled(hash) || file.sample.Has(hash);
      if (held || (must_be_read && level != 0)) {
        evidence.read.push_back(at);
      } else if (level == file.level && level != 0) {
        evidence.moved_down.push_back(at);
      }
      read_above = read_above || held;
      if (!held && file.bottommost && level >= file.level) {
        evidence.missing_keys += span.keys;
      }
      if (held && level == 0) {
        evidence.newest_flush_read =
            std::max(evidence.newest_flush_read, span.file);
      }
    }
  }
  return evidence;
}

Compaction InferredTree::CompactionOf(Output& file, const KeyRange& range) {
  const auto keys = static_cast<double>(file.sample.Count());
  // If the first compaction takes the flushes to the bottom and finds few other
  // keys there, the family has no older files.
  if (!std::exchange(compacted_, true)) {
    whole_ =
        file.bottommost && keys < kCountError * snapshot_.map.KeysIn(range);
  }
  // Universal compaction reaches the bottom only by rewriting the whole tree.
  whole_ = whole_ || (file.universal && file.bottommost);
  const Evidence evidence = Examine(file, range);
  Compaction compaction{range, {}};
  // The keys were deleted, or they are those of another family of this name.
  if (evidence.missing_keys > kCountError * keys) {
    Forget();
    return compaction;
  }
  for (const auto& input : evidence.read) {
    compaction.inputs.Add(
        snapshot_.map.TotalsOf(input->second.span, file.goal));
  }
  return compaction;
}

void InferredTree::Store(Output& file, const KeyRange& range,
                         const std::vector<SampledSpan>& spans) {
  if (file.flush) {
    ++flushes_;
    // Until writes go on after a compaction, this may be a bulk load.
    most_runs_ = compacted_ ? kMostRuns : 1;
    snapshot_.complete = whole_;
  } else {
    const Evidence evidence = Examine(file, range);
    compacted_flushes_ =
        std::max(compacted_flushes_, evidence.newest_flush_read);
    for (const auto& at : evidence.read) {
      levels_[at->second.span.level].erase(at);
    }
    for (const auto& at : evidence.moved_down) {
      auto node = levels_[file.level].extract(at);
      levels_[++node.mapped().span.level].insert(std::move(node));
    }
  }
  size_t count = 0;
  for (const auto& [level, entries] : levels_) count += entries.size();
  if (count > kMostSpans) Forget();
  for (const auto& [span, key] : spans) {
    const auto added =
        levels_[file.level].emplace(key->key, Entry{span, key->hash});
    added->second.span.file = file.flush ? flushes_ : compacted_flushes_;
  }
  ++changed_files_;
}

}  // namespace aleph::internal
