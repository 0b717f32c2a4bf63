#include "db_bench_ext/data/sst_file.h"

#include <algorithm>
#include <cmath>

#include "benchmarks/support/policy.h"
#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/data/table_tail.h"
#include "plugin/compat/builtin_filters.h"

namespace aleph::bench {
namespace {

// Whether a filter stored under this name is in a built-in format or aleph's.
// RocksDB 7.0 used each policy's own name in place of the common one.
bool IsBuiltinName(const std::string& name) {
  return name == internal::kBuiltinCompatibilityName || name == "bloomfilter" ||
         name == "ribbonfilter" || absl::StartsWith(name, "rocksdb.internal.");
}

}  // namespace

std::string TableFacts::FilterName() const {
  if (filter.bytes == 0) return "none";
  if (!filter.error.empty()) return "damaged";
  Strings names;
  for (const auto& [format, size] : filter.bytes_by_format) {
    if (format != measure::BlockFormat::kEmpty) {
      names.emplace_back(measure::NameOf(format));
    }
  }
  return names.empty() ? "other: " + policy : absl::StrJoin(names, "+");
}

TableFacts ReadFacts(const LiveFile& file) {
  const TableTail tail(file.path);
  const uint64_t entries = tail.Number("num.entries");
  const uint64_t ranges = tail.Number("num.range-deletions");
  TableFacts facts;
  facts.table_keys = entries - std::min(entries, ranges);
  facts.deletions = std::max(tail.Number("deleted.keys"), ranges) - ranges;
  facts.filter.keys = tail.Number("num.filter_entries");
  facts.filter.bytes = tail.Number("filter.size");
  facts.policy = tail.Text("filter.policy");
  facts.prefix_extractor = tail.Text("prefix.extractor.name");
  if (facts.prefix_extractor == "nullptr") facts.prefix_extractor.clear();
  facts.whole_keys = tail.Text("block.based.table.whole.key.filtering") != "0";
  facts.timestamps_dropped =
      tail.Text("user.defined.timestamps.persisted") == std::string(1, '\0');
  facts.partitioned = tail.Partitioned();

  const uint64_t top_index = tail.Number("top-level.index.size");
  const uint64_t index = tail.Number("index.size");
  facts.data_blocks = std::max<uint64_t>(1, tail.Number("num.data.blocks"));
  facts.index_bytes = index - std::min(index, top_index);
  facts.index_partitions = tail.Number("index.partitions");
  facts.partition_entry_bytes = facts.index_partitions != 0
                                    ? 1.0 * top_index / facts.index_partitions
                                    : 1.0 * index / facts.data_blocks;
  return facts;
}

void ReadFilterBlocks(const LiveFile& file, FileFilter& filter) {
  TableTail tail(file.path);
  if (tail.FilterName().empty()) {
    filter.rate = 1;
    return;
  }
  try {
    tail.ReadFilter([&](std::string_view block) {
      if (!IsBuiltinName(tail.FilterName())) {
        ++filter.blocks;
        return;
      }
      filter.AddBlock(block);
      if (filter.bytes_by_format.count(measure::BlockFormat::kUnknown) != 0) {
        throw Damaged("a block has no known format");
      }
    });
  } catch (const Damaged& damage) {
    filter.error = damage.what();
    filter.rate = NAN;
  }
}

TableFacts ReadFactsAndFilter(const LiveFile& file) {
  try {
    TableFacts facts = ReadFacts(file);
    ReadFilterBlocks(file, facts.filter);
    return facts;
  } catch (const std::runtime_error& error) {
    Fail("cannot read {}: {}.", file.path, error.what());
  }
}

}  // namespace aleph::bench
