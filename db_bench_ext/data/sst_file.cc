#include "db_bench_ext/data/sst_file.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "benchmarks/support/policy.h"
#include "core/bloom_model.h"
#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/data/table_tail.h"
#include "plugin/compat/builtin_filters.h"

namespace aleph::bench {
namespace {

using FilterKind = TableTail::FilterKind;

// Whether a filter stored under this name is in a built-in format or aleph's.
// RocksDB 7.0 used each policy's own name in place of the common one.
bool IsBuiltinName(const std::string& name) {
  return name == internal::kBuiltinCompatibilityName || name == "bloomfilter" ||
         name == "ribbonfilter" ||
         absl::StartsWith(name, "rocksdb.internal.") ||
         absl::StartsWith(name, "leveldb.BuiltinBloomFilter");
}

// The whole number of bits per key that a per-block filter was set to. It is
//
//   filters   their offsets (4 bytes each)   where those begin (4)   1 byte
//
// Each filter has at least 64 bits, so its size can overstate the setting. But
// it ends with its number of probes, which is 0.69 × the setting, rounded down.
double PerBlockBits(std::string_view block, uint64_t keys) {
  constexpr double kProbesPerBit = 0.69;
  Cursor tail(block);
  tail.Bytes(block.size() - 5);
  Cursor offsets(block.substr(0, block.size() - 5));
  const std::string_view filters = offsets.Bytes(tail.Fixed(4));
  if (filters.empty()) throw Damaged("a block has no known format");
  // A data block that spans several offsets leaves empty filters between them.
  std::set<uint64_t> starts;
  while (offsets.Left() != 0) starts.insert(offsets.Fixed(4));
  starts.erase(filters.size());
  const double probes = static_cast<uint8_t>(filters.back());
  const double by_size = std::round(8.0 * (filters.size() - starts.size()) /
                                    std::max<uint64_t>(keys, 1));
  return std::clamp(std::clamp(by_size, std::ceil(probes / kProbesPerBit),
                               std::ceil((probes + 1) / kProbesPerBit) - 1),
                    internal::kLeastBloomBits, internal::kMostBloomBits);
}

}  // namespace

std::string TableFacts::FilterName() const {
  if (filter.bytes == 0) return "none";
  if (!filter.error.empty()) return "damaged";
  if (per_block && !third_party) return "old-bloom";
  Strings names;
  for (const auto& [format, size] : filter.bytes_by_format) {
    if (format != measure::BlockFormat::kEmpty) {
      names.emplace_back(measure::NameOf(format));
    }
  }
  return names.empty() ? "other: " + policy : absl::StrJoin(names, "+");
}

TableFacts ReadFacts(const LiveFile& file) {
  TableTail tail(file.path);
  const uint64_t entries = tail.Entries();
  const uint64_t ranges = tail.Number("num.range-deletions");
  TableFacts facts;
  facts.table_keys = entries - std::min(entries, ranges);
  facts.deletions = std::max(tail.Number("deleted.keys"), ranges) - ranges;
  facts.filter.keys = tail.Number("num.filter_entries");
  facts.filter.bytes = tail.FilterBytes();
  facts.scan_filter_bytes = tail.ScanFilterBytes();
  facts.policy = tail.Text("filter.policy");
  facts.prefix_extractor = tail.Text("prefix.extractor.name");
  if (facts.prefix_extractor == "nullptr") facts.prefix_extractor.clear();
  facts.whole_keys = tail.Text("block.based.table.whole.key.filtering") != "0";
  facts.timestamps_dropped =
      tail.Text("user.defined.timestamps.persisted") == std::string(1, '\0');
  facts.partitioned = tail.KindOfFilter() == FilterKind::kPartitioned;
  facts.per_block = tail.KindOfFilter() == FilterKind::kPerBlock;
  facts.third_party = tail.KindOfFilter() != FilterKind::kNone &&
                      !IsBuiltinName(tail.FilterName());
  if (facts.policy.empty()) facts.policy = tail.FilterName();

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
  if (tail.KindOfFilter() == FilterKind::kNone) {
    filter.rate = 1;
    return;
  }
  try {
    tail.ReadFilter([&](std::string_view block) {
      if (!IsBuiltinName(tail.FilterName())) {
        ++filter.blocks;
        return;
      }
      if (tail.KindOfFilter() == FilterKind::kPerBlock) {
        ++filter.blocks;
        filter.rate = internal::BloomRate(PerBlockBits(block, tail.Entries()));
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
