#include "db_bench_ext/tree/lockstep.h"

#include <rocksdb/cache.h>
#include <rocksdb/perf_context.h>

#include <deque>
#include <random>

#include "benchmarks/support/interrupt.h"
#include "benchmarks/support/paired_timer.h"
#include "db_bench_ext/tree/metered_policy.h"
#include "db_bench_ext/tree/together.h"

namespace aleph::bench {
namespace {

// These make a turn last about a millisecond. From disk, every lookup of a
// present key reads a block, so fewer fit.
constexpr int kLookupsPerTurn = 200;
constexpr int kPresentLookupsFromDisk = 10;

void Adjust(const TreeSetup& setup, rocksdb::Options& options,
            rocksdb::BlockBasedTableOptions& table) {
  options.use_direct_reads = setup.direct_reads;
  if (setup.partitioned) {
    table.partition_filters = true;
    table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  }
  if (setup.cache_bytes == 0) return;
  // One shard, with 95% of it reserved for filters and indexes ahead of data.
  table.block_cache = rocksdb::NewLRUCache(setup.cache_bytes, 0, false, 0.95);
  table.cache_index_and_filter_blocks = true;
}

// One filter's tree.
class MeasuredTree {
 public:
  MeasuredTree(const std::string& folder, const TreeSetup& setup,
               const Candidate& filter)
      : setup_(setup), name_(filter.name), tree_(folder, RecipeFor(filter)) {
    for (LookupCosts* costs : {&result_.absent, &result_.present}) {
      costs->microseconds.resize(setup.repeats);
    }
  }

  const tree::Tree& Tree() const { return tree_; }

  // Does all the flushes before the counted ones. A bulk load is filled and
  // compacted completely, and gets no further flushes.
  void Grow() {
    if (IsBulk()) {
      tree_.Fill(setup_.keys);
      return;
    }
    const uint64_t flushes = setup_.keys / setup_.recipe.keys_per_flush;
    for (uint64_t i = tree::kCountedFlushes; i < flushes; ++i) tree_.Flush();
    peak_ = 0;
  }

  void FlushAndCount() {
    if (!IsBulk()) tree_.Flush();
    result_.counts += tree_.Count(setup_.recipe.lookups);
  }

  // One timed turn. Returns the blocks that it read from files.
  uint64_t LookUp(const Strings& keys, bool present) {
    const uint64_t& blocks = rocksdb::get_perf_context()->block_read_count;
    const uint64_t blocks_before = blocks;
    // FIFO compaction drops keys that were written.
    const bool must_find = present && setup_.recipe.shape != tree::Shape::kFifo;
    const rocksdb::ReadOptions options;
    std::string value;
    for (const std::string& key : keys) {
      const rocksdb::Status status = tree_.db().Get(options, key, &value);
      if (status.ok() ? !present : must_find || !status.IsNotFound()) {
        Fail("with {}, a lookup of {} key gave: {}", name_,
             present ? "a present" : "an absent", status.ToString());
      }
    }
    return blocks - blocks_before;
  }

  LookupCosts& Costs(bool present) {
    return present ? result_.present : result_.absent;
  }

  TreeResult Finish() {
    if (result_.counts.Total().filter_bytes == 0) {
      Fail(
          "{} was not in use, so its figures would be false: no file has a "
          "filter.",
          name_);
    }
    result_.builder_peak = peak_;
    return result_;
  }

 private:
  bool IsBulk() const { return setup_.recipe.shape == tree::Shape::kBulkLoad; }

  tree::Recipe RecipeFor(const Candidate& filter) {
    tree::Recipe recipe = setup_.recipe;
    recipe.policy = [this, policy = tree::PolicyNamed(filter.Policy())] {
      return Metered(policy(), peak_);
    };
    recipe.adjust = [this](auto&... options) { Adjust(setup_, options...); };
    recipe.flushed = ThrowIfInterrupted;
    recipe.lookups = 0;  // Fill() need not count.
    return recipe;
  }

  const TreeSetup& setup_;
  std::string name_;
  std::atomic<size_t> peak_{0};
  tree::Tree tree_;
  TreeResult result_;
};

// Times one round of lookups for each repeat, after the counted flush with this
// number. All trees look up the same keys in a round.
void TimeLookups(std::deque<MeasuredTree>& trees, const TreeSetup& setup,
                 size_t flush, std::mt19937_64& random) {
  const tree::Tree& tree = trees[0].Tree();
  const bool from_disk = setup.cache_bytes != 0;
  for (const bool present : {false, true}) {
    Strings keys(present && from_disk ? kPresentLookupsFromDisk
                                      : kLookupsPerTurn);
    // The round before repeat 0 only warms the caches.
    for (int repeat = -1; repeat < setup.repeats; ++repeat) {
      ThrowIfInterrupted();
      for (std::string& key : keys) {
        const uint64_t index = random() % tree.Written();
        key = present ? tree.Present(index) : tree.Absent(index);
      }
      // A repeat's figure sums one round from each flush. Those rounds must
      // have consecutive numbers, so that the order rotates within the repeat.
      std::vector<uint64_t> blocks(trees.size());
      const std::vector<double> seconds = measure::TimeRound(
          trees.size(), flush + (repeat + 1),
          [&](size_t i) { blocks[i] = trees[i].LookUp(keys, present); },
          from_disk ? WallSecondsLessWaitsForCore : measure::ThreadCpuSeconds);
      if (repeat < 0) continue;
      for (size_t i = 0; i < trees.size(); ++i) {
        LookupCosts& costs = trees[i].Costs(present);
        costs.microseconds[repeat] +=
            1e6 * seconds[i] / (keys.size() * tree::kCountedFlushes);
        costs.lookups += keys.size();
        costs.blocks_read += blocks[i];
      }
    }
  }
}

}  // namespace

std::vector<TreeResult> GrowTrees(
    const std::string& folder, const TreeSetup& setup,
    const std::vector<Candidate>& filters,
    const std::function<void(const std::string&)>& step) {
  MakeRoomForTrees(filters.size());
  std::deque<MeasuredTree> trees;
  for (const Candidate& filter : filters) {
    trees.emplace_back(fmt::format("{}/{}", folder, trees.size()), setup,
                       filter);
  }
  step("filling");
  InParallel(trees.size(), [&](size_t i) { trees[i].Grow(); });

  constexpr size_t kFlushesPerStep = tree::kCountedFlushes / (kTreeSteps - 1);
  std::mt19937_64 random(setup.recipe.seed);
  for (size_t flush = 0; flush < tree::kCountedFlushes; ++flush) {
    if (flush % kFlushesPerStep == 0) {
      step(fmt::format("counting, {} flushes to go",
                       tree::kCountedFlushes - flush));
    }
    InParallel(trees.size(), [&](size_t i) { trees[i].FlushAndCount(); });
    TimeLookups(trees, setup, flush, random);
  }
  std::vector<TreeResult> results;
  results.reserve(trees.size());
  for (MeasuredTree& one : trees) results.push_back(one.Finish());
  return results;
}

}  // namespace aleph::bench
