#include "db_bench_ext/tree/scan_trees.h"

#include <rocksdb/cache.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/statistics.h>

#include <deque>
#include <random>

#include "aleph/scan.h"
#include "benchmarks/support/interrupt.h"
#include "benchmarks/support/paired_timer.h"
#include "db_bench_ext/tree/together.h"

namespace aleph::bench {
namespace {

using tree::Range;
using tree::Scanner;

// These make a turn of short scans last about a millisecond.
constexpr size_t kScansPerTurn = 100;
constexpr size_t kScansPerTurnFromDisk = 10;

tree::Recipe RecipeFor(const TreeSetup& setup, size_t prefix_bytes,
                       const ScanCandidate& candidate) {
  tree::Recipe recipe = setup.recipe;
  recipe.flushed = ThrowIfInterrupted;
  recipe.adjust = [=](rocksdb::Options& options,
                      rocksdb::BlockBasedTableOptions& table) {
    options.use_direct_reads = table.no_block_cache = setup.direct_reads;
    if (!setup.direct_reads) table.block_cache = rocksdb::NewLRUCache(1 << 28);
    if (candidate.scanner == Scanner::kAleph) {
      options.table_properties_collector_factories.push_back(
          NewScanFilterFactory(candidate.last_level_bits_per_key));
    } else if (candidate.scanner == Scanner::kPrefixBloom) {
      options.prefix_extractor.reset(
          rocksdb::NewFixedPrefixTransform(prefix_bytes));
      table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
      table.whole_key_filtering = false;
    }
  };
  return recipe;
}

// Over the tree's whole life, with its flushes.
double CompactionNsPerKey(tree::Tree& tree) {
  std::map<std::string, std::string> stats;
  tree.db().GetMapProperty(rocksdb::DB::Properties::kCFStats, &stats);
  return 1e9 * std::stod(stats.at("compaction.Sum.CompMergeCPU")) /
         std::stod(stats.at("compaction.Sum.KeyIn"));
}

class ScanMeter {
 public:
  ScanMeter(const std::string& folder, const TreeSetup& setup,
            const tree::ScanWorkload& workload,
            const std::vector<ScanCandidate>& candidates)
      : setup_(setup),
        workload_(workload),
        candidates_(candidates),
        random_(setup.recipe.seed) {
    const ScanCosts none{0, measure::Samples(setup.repeats)};
    results_.least_blocks.resize(workload.scans.size());
    for (const ScanCandidate& candidate : candidates) {
      trees_.emplace_back(
          fmt::format("{}/{}", folder, trees_.size()),
          RecipeFor(setup, workload.best_prefix_bytes, candidate));
      results_.trees.push_back(
          {0, 0, std::vector(workload.scans.size(), none)});
    }
  }

  ScanResults Run() {
    for (uint64_t left = setup_.keys / setup_.recipe.keys_per_flush; left > 0;
         --left) {
      InParallel(trees_.size(), [&](size_t i) { trees_[i].Flush(); });
      if (left > kScannedFlushes) continue;
      for (size_t i = 0; i < trees_.size(); ++i) {
        results_.trees[i].bits_per_key +=
            tree::FilterBitsPerKey(trees_[i]) / kScannedFlushes;
      }
      for (size_t kind = 0; kind < workload_.scans.size(); ++kind) {
        Measure(kind, left);
      }
    }
    for (size_t i = 0; i < trees_.size(); ++i) {
      if (candidates_[i].scanner != Scanner::kPlain &&
          results_.trees[i].bits_per_key == 0) {
        Fail("{} was not in use: no file has its filter.", candidates_[i].name);
      }
      results_.trees[i].compaction_ns_per_key = CompactionNsPerKey(trees_[i]);
    }
    return results_;
  }

 private:
  // One round of turns for each repeat, after one flush.
  void Measure(size_t kind, size_t flush) {
    const tree::ScanKind& scans = workload_.scans[kind];
    const bool from_disk = setup_.direct_reads;
    const size_t count = from_disk ? kScansPerTurnFromDisk : kScansPerTurn;
    const double all_flushes = 1.0 * count * kScannedFlushes;
    std::vector<std::vector<Range>> rounds(setup_.repeats);
    std::vector<tree::Scanned> scanned(trees_.size());
    const auto scan = [&](size_t i, const std::vector<Range>& ranges) {
      scanned[i] =
          tree::Scan(trees_[i], candidates_[i].scanner, ranges, scans.backward);
    };
    // All rounds are warmed before any is timed, so that their blocks are in
    // the block cache but no longer in the CPU's.
    for (std::vector<Range>& ranges : rounds) {
      while (ranges.size() < count) {
        ranges.push_back(scans.range(random_(), trees_[0].Written()));
      }
      for (size_t i = 0; i < trees_.size() && !from_disk; ++i) scan(i, ranges);
    }
    for (size_t repeat = 0; repeat < rounds.size(); ++repeat) {
      ThrowIfInterrupted();
      const std::vector<double> seconds = measure::TimeRound(
          trees_.size(), flush + repeat,
          [&](size_t i) { scan(i, rounds[repeat]); },
          from_disk ? WallSecondsLessWaitsForCore : measure::ThreadCpuSeconds);
      for (size_t i = 0; i < trees_.size(); ++i) {
        if (scanned[i].digest != scanned[0].digest) {
          Fail("with {}, a scan found other keys than with {}.",
               candidates_[i].name, candidates_[0].name);
        }
        ScanCosts& costs = results_.trees[i].scans[kind];
        costs.microseconds[repeat] += 1e6 * seconds[i] / all_flushes;
        costs.blocks += scanned[i].blocks / all_flushes / rounds.size();
      }
    }
    for (size_t i = 0; i < rounds.size() && !from_disk; ++i) {
      results_.least_blocks[kind] +=
          tree::LeastBlocks(trees_[0], rounds[i], scans.backward) /
          all_flushes / rounds.size();
    }
  }

  const TreeSetup& setup_;
  const tree::ScanWorkload& workload_;
  const std::vector<ScanCandidate>& candidates_;
  std::mt19937_64 random_;
  std::deque<tree::Tree> trees_;
  ScanResults results_;
};

}  // namespace

ScanResults GrowAndScan(const std::string& folder, const TreeSetup& setup,
                        const tree::ScanWorkload& workload,
                        const std::vector<ScanCandidate>& candidates) {
  MakeRoomForTrees(candidates.size());
  return ScanMeter(folder, setup, workload, candidates).Run();
}

}  // namespace aleph::bench
