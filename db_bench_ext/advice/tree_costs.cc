#include "db_bench_ext/advice/tree_costs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "core/bisect.h"
#include "core/bloom_model.h"
#include "core/builder/block_builder.h"
#include "core/levels/tracker.h"

namespace aleph::bench {
namespace {

using internal::BitsOfRate;
using internal::BlockBuilder;
using internal::KeyMap;
using internal::KeyRange;
using internal::NewFile;
using internal::RateGoal;
using internal::Span;
using Spans = std::vector<Span>;

// How many times every sorted run is rewritten.
constexpr int kRounds = 3;
// The key map is rebuilt after each level, and after each flush until level 0
// has this many files. From then on, it waits for level 0 to grow by 1/32.
constexpr ptrdiff_t kExactFlushes = 32;
// A group of files takes at most this fraction of the lookups. The rounds then
// take about as long for a large tree as for one of a thousand files.
constexpr double kGroupLookups = 1.0 / 128;

BlockBuilder BuilderAt(double rate) {
  return BlockBuilder(
      {std::max(rate, BlockBuilder::kMinRate), Layout::kCompact});
}

// Gives the estimates of a BlockBuilder for RocksDB's Ribbon builder.
class RibbonSizes {
 public:
  explicit RibbonSizes(double bits)
      : policy_(RibbonPolicy(bits)), builder_(policy_.NewBuilder()) {}

  uint64_t EstimateKeys(uint64_t bytes) const {
    return builder_->ApproximateNumEntries(bytes);
  }

  // The builder has no such method, so this is a binary search.
  uint64_t EstimateBytes(uint64_t keys) const {
    return internal::LeastThat(
        0, (keys * internal::kMostBloomBits) / 8 + 4096,
        [&](uint64_t bytes) { return EstimateKeys(bytes) >= keys; });
  }

 private:
  const measure::Policy policy_;
  const std::unique_ptr<rocksdb::FilterBitsBuilder> builder_;
};

template <typename Builder>
uint64_t KeysPerBlock(const Builder& builder, const SurveyedFile& file) {
  const auto keys = static_cast<uint64_t>(file.keys);
  if (file.partitions.bytes == 0) return keys;
  return std::clamp<uint64_t>(builder.EstimateKeys(file.partitions.bytes), 1,
                              std::min(keys, file.partitions.most_keys));
}

// The size of a file's filter from this builder.
template <typename Builder>
double FileBytes(const Builder& builder, const SurveyedFile& file) {
  const auto keys = static_cast<uint64_t>(file.keys);
  if (file.partitions.bytes == 0) return builder.EstimateBytes(keys);
  const auto partition = [&](uint64_t count) {
    return count == 0
               ? 0
               : builder.EstimateBytes(count) + file.partition_entry_bytes;
  };
  const uint64_t each = KeysPerBlock(builder, file);
  const uint64_t whole = keys / each;
  return whole * partition(each) + partition(keys % each);
}

// A file's first and last keys, in bytewise order.
auto Ends(const SurveyedFile& f) {
  return std::minmax(f.first_key, f.last_key);
}

KeyRange RangeOf(Spans::const_iterator begin, Spans::const_iterator end) {
  KeyRange range = begin->range;
  for (; begin != end; ++begin) range.Include(begin->range);
  return range;
}

// The tree as the policy would see it if writes went on. They are taken to fall
// in the newest file of level 0, or else wherever the upper levels have keys.
internal::Snapshot UnderWrites(const RateGoal& goal, const Spans& spans,
                               const FamilyOptions& options) {
  internal::Snapshot tree;
  tree.map = KeyMap(spans, goal);
  tree.universal = !options.leveled;
  const auto recent = absl::c_find_if(spans, [&](const Span& span) {
    return spans.back().level == 0 ? &span == &spans.back()
                                   : span.level != spans[0].level;
  });
  double per_flush = 0;
  if (recent != spans.end()) {
    tree.latest_flush = RangeOf(recent, spans.end());
    const KeyMap older({spans.begin(), recent}, goal);
    per_flush = older.Lookups(*tree.latest_flush) * older.PeerRate();
  }
  tree.usual_peer_waste = internal::UsualPeerWaste(
      tree, internal::SteadyPeerWaste(tree), per_flush,
      /*level0_peak=*/options.level0_trigger, options.level0_trigger);
  return tree;
}

// Sets each span's rate to what Allocate() gives it in the last round. A round
// compacts each level in place, deepest first, and then flushes level 0 again.
void Settle(const RateGoal& goal, const FamilyOptions& options, Spans& spans) {
  internal::Snapshot tree = UnderWrites(goal, spans, options);
  const auto end_of = [&](int level) {
    return absl::c_partition_point(
        spans, [&](const Span& span) { return span.level >= level; });
  };
  // Flushes alone would come out the same in every round.
  for (int round = 0; round < (spans[0].level == 0 ? 1 : kRounds); ++round) {
    for (auto at = spans.begin(); at != spans.end();) {
      const bool flush = at->level == 0;
      const auto step =
          flush ? 1 + (at - end_of(1)) / kExactFlushes : end_of(at->level) - at;
      const auto end = at + std::min(step, spans.end() - at);
      tree.map = KeyMap({spans.begin(), flush ? at : spans.end()}, goal);
      const KeyRange range = RangeOf(at, end);
      const bool bottommost = !flush && at == spans.begin();
      for (; at != end; ++at) {
        NewFile file{
            at->range, at->keys, at->cost.keys_per_block, bottommost, {}};
        if (flush) {
          // A step's flushes do not see each other, so each stands for all.
          file.keys *= step;
        } else {
          // Allocate() takes a compaction's other outputs to be like this one,
          // all through its range. So the inputs are scaled up in the same way.
          const double around = std::max(tree.map.KeysIn(at->range), at->keys);
          file.compaction = {range, {}};
          file.compaction->inputs.Add(tree.map.TotalsOf(*at, goal),
                                      tree.map.KeysIn(range) / around);
        }
        at->cost.rate = internal::Allocate(goal, tree, file).rate;
        at->cost.bits_per_key = BitsOfRate(at->cost.rate);
      }
    }
  }
}

// A custom comparator is taken to be bytewise, or its reverse, if all files'
// ranges point the same way and no two files of a sorted run overlap.
bool BytesShowOrder(const std::vector<SurveyedFile>& files) {
  const auto rises = [](const auto& f) { return f.first_key < f.last_key; };
  const auto falls = [](const auto& f) { return f.first_key > f.last_key; };
  const auto overlap = [](const auto& a, const auto& b) {
    return a.level == b.level && a.level != 0 && Ends(a).second > Ends(b).first;
  };
  return absl::StrContains(files[0].family->comparator, "BytewiseComparator") ||
         ((absl::c_none_of(files, rises) || absl::c_none_of(files, falls)) &&
          absl::c_adjacent_find(files, overlap) == files.end());
}

}  // namespace

std::string RibbonPolicy(double bits) {
  return fmt::format("ribbonfilter:{}:-1", bits);
}

TreeCosts::TreeCosts(std::vector<SurveyedFile> files, FamilyOptions options)
    : options_(std::move(options)) {
  absl::c_stable_sort(files, [](const auto& a, const auto& b) {
    return a.level != b.level ? a.level > b.level
                              : a.level != 0 && Ends(a) < Ends(b);
  });
  order_known_ = BytesShowOrder(files);
  one_rate_ = options_.fifo || options_.last_level_unfiltered || !order_known_;

  Spans spans;
  std::map<int, double> level_keys;
  for (const SurveyedFile& file : files) {
    const auto [first, last] = Ends(file);
    spans.push_back({{first, last}, file.keys, {}, file.level, spans.size()});
    level_keys[file.level] += file.keys;
  }
  const KeyMap map(spans, RateGoal::OfRate(1));  // Any goal counts keys alike.
  for (const Span& span : spans) {
    SurveyedFile& file = files[span.file];
    const double run_keys =
        span.level == 0 ? span.keys : level_keys[span.level];
    const double lookups =
        order_known_ ? map.Lookups(span.range) : span.keys / run_keys;
    today_.bytes += file.filter.bytes;
    today_.wasted_reads += lookups * file.rate;
    asked_ += lookups;
    if (span.level == 0 && spans[0].level != 0) level0_asked_ += lookups;

    // A group ends at a hole in its level, where lookups check no filter.
    const auto fits = [&](const Span& group, double together) {
      return span.level != 0 && span.level == group.level &&
             together <= kGroupLookups &&
             map.Lookups({group.range.first, span.range.last}) <=
                 1.05 * together;
    };
    if (spans_.empty() ||
        !fits(spans_.back(), groups_.back().lookups + lookups)) {
      spans_.emplace_back(span).keys = 0;
      groups_.emplace_back();
    }
    spans_.back().range.Include(span.range);
    spans_.back().keys += span.keys;
    groups_.back().lookups += lookups;
    groups_.back().files.push_back(std::move(file));
  }
}

double TreeCosts::FiltersUsuallyAsked() const {
  // Level 0 alone says nothing of the tree that will come of it.
  if (one_rate_ || spans_[0].level == 0) return asked_;
  // A peer that matches every key wastes one read for each filter asked.
  return UnderWrites(RateGoal::OfRate(1), spans_, options_).usual_peer_waste;
}

Cost TreeCosts::EstimateRibbon(double bits) const {
  const RibbonSizes sizes(bits);
  Cost cost{0, asked_ * internal::BloomRate(bits)};
  for (const Group& group : groups_) {
    for (const auto& file : group.files) cost.bytes += FileBytes(sizes, file);
  }
  return cost;
}

Cost TreeCosts::Estimate(const RateGoal& goal) const {
  const BlockBuilder usual = BuilderAt(goal.one_rate);
  Spans spans = spans_;
  for (size_t i = 0; i < spans.size(); ++i) {
    const double block = KeysPerBlock(usual, groups_[i].files[0]);
    const double rate = internal::OneRate(goal, block).rate;
    spans[i].cost = {rate, BitsOfRate(rate), block};
  }
  if (!one_rate_) Settle(goal, options_, spans);

  Cost cost;
  for (size_t i = 0; i < spans.size(); ++i) {
    const double chosen = std::max(spans[i].cost.rate, BlockBuilder::kMinRate);
    const BlockBuilder builder = BuilderAt(chosen);
    double bytes = 0;
    for (const auto& file : groups_[i].files) bytes += FileBytes(builder, file);
    // A budget fixes the size, so the blocks' overhead raises their rate.
    const double overhead =
        goal.is_budget ? 8 * bytes / spans[i].keys - BitsOfRate(chosen) : 0;
    const double highest =
        std::max(chosen, goal.PeerRate(spans[i].cost.keys_per_block));
    const double rate =
        std::min(chosen / internal::RateOfBits(overhead), highest);
    cost.bytes += bytes + BitsOfRate(rate / chosen) * spans[i].keys / 8;
    cost.wasted_reads += groups_[i].lookups * rate;
  }
  return cost;
}

}  // namespace aleph::bench
