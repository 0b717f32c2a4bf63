#include "benchmarks/tree/scans.h"

#include <rocksdb/perf_context.h>

#include <set>
#include <stdexcept>

#include "aleph/scan.h"
#include "core/hash.h"
#include "plugin/scan/scan_property.h"

namespace aleph::tree {
namespace {

Scanned ScanOnce(Tree& tree, Scanner scanner, const Range& range, bool backward,
                 rocksdb::ReadOptions options = {}) {
  const rocksdb::PerfContext& perf = *rocksdb::get_perf_context();
  const uint64_t before = perf.block_cache_hit_count + perf.block_read_count;
  const rocksdb::Slice begin = range.begin;
  const rocksdb::Slice end = range.end;
  std::unique_ptr<rocksdb::Iterator> keys;
  if (scanner == Scanner::kAleph) {
    keys = NewScan(tree.db(), options, tree.family(), begin, end);
  } else {
    options.iterate_lower_bound = &begin;
    options.iterate_upper_bound = &end;
    options.auto_prefix_mode = scanner == Scanner::kPrefixBloom;
    keys.reset(tree.db().NewIterator(options, tree.family()));
  }
  Scanned scanned;
  for (backward ? keys->SeekToLast() : keys->Seek(begin); keys->Valid();
       backward ? keys->Prev() : keys->Next()) {
    scanned.digest =
        3 * scanned.digest + internal::Hash(keys->key().ToStringView());
  }
  if (!keys->status().ok()) throw std::runtime_error(keys->status().ToString());
  scanned.blocks = perf.block_cache_hit_count + perf.block_read_count - before;
  return scanned;
}

}  // namespace

Recipe ScanRecipe() {
  Recipe recipe;
  recipe.keys_per_flush = 2500;
  return recipe;
}

Scanned Scan(Tree& tree, Scanner scanner, const std::vector<Range>& ranges,
             bool backward) {
  Scanned all;
  for (const Range& range : ranges) {
    const Scanned one = ScanOnce(tree, scanner, range, backward);
    all.blocks += one.blocks;
    all.digest = 5 * all.digest + one.digest;
  }
  return all;
}

uint64_t LeastBlocks(Tree& tree, const std::vector<Range>& ranges,
                     bool backward) {
  uint64_t blocks = 0;
  for (const Range& range : ranges) {
    // Scans the range once in each file that a plain scan opens.
    std::set<uint64_t> files;
    uint64_t only = 0;
    const std::function<bool(const rocksdb::TableProperties&)> filter =
        [&](const rocksdb::TableProperties& file) {
          if (only == 0) files.insert(file.orig_file_number);
          return only == 0 || file.orig_file_number == only;
        };
    rocksdb::ReadOptions options;
    options.table_filter = filter;
    ScanOnce(tree, Scanner::kPlain, range, backward, options);
    for (const uint64_t file : files) {
      only = file;
      const Scanned own =
          ScanOnce(tree, Scanner::kPlain, range, backward, options);
      blocks += own.digest != 0 ? own.blocks : 0;
    }
  }
  return blocks;
}

double FilterBitsPerKey(Tree& tree) {
  rocksdb::TablePropertiesCollection tables;
  const auto status =
      tree.db().GetPropertiesOfAllTables(tree.family(), &tables);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  uint64_t bytes = 0;
  uint64_t keys = 0;
  for (const auto& [path, table] : tables) {
    bytes += table->filter_size + internal::ScanFilterOf(*table).size();
    keys += table->num_entries;
  }
  return 8.0 * static_cast<double>(bytes) / static_cast<double>(keys);
}

}  // namespace aleph::tree
