#include "db_bench_ext/data/sst_file.h"

#include <algorithm>

#include "benchmarks/support/measure.h"
#include "core/hash.h"
#include "core/sealed/block_summary.h"
#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/data/table_tail.h"
#include "plugin/compat/builtin_block.h"
#include "plugin/compat/builtin_filters.h"

namespace aleph::bench {
namespace {

// RocksDB 7.0 filed its filters under each policy's own name.
bool IsBuiltinName(const std::string& name) {
  return name == internal::kBuiltinCompatibilityName || name == "bloomfilter" ||
         name == "ribbonfilter" || absl::StartsWith(name, "rocksdb.internal.");
}

double RateOfBlock(measure::BlockFormat format, std::string_view block) {
  if (internal::ParseBuiltinBlock(block).kind ==
      internal::BuiltinKind::kLegacyBloom) {
    // No model fits it well, but its rate is high enough to be counted.
    static const measure::Policy kReadsBloom("bloomfilter:10");
    const size_t queries = std::min<size_t>(4 * block.size(), 100'000);
    const size_t first =
        internal::Hash(block.substr(0, 64)) / 2;  // New keys for each.
    return 1.0 *
           measure::CountFalsePositives(*kReadsBloom.NewReader(block), first,
                                        first + queries) /
           queries;
  }
  const bool builtin = format == measure::BlockFormat::kBloom ||
                       format == measure::BlockFormat::kRibbon;
  return builtin ? internal::BuiltinBlockRate(block)
                 : internal::Summarize(block).rate;
}

}  // namespace

std::string FileFilter::Kind() const {
  if (bytes == 0) return "none";
  if (damaged) return "damaged";
  Strings names;
  for (const auto& [format, size] : bytes_by_format) {
    if (format != measure::BlockFormat::kEmpty) {
      names.emplace_back(measure::NameOf(format));
    }
  }
  return names.empty() ? "other: " + policy : absl::StrJoin(names, "+");
}

FileFacts ReadFacts(const LiveFile& file) {
  const TableTail tail(file.path);
  const uint64_t entries = tail.Number("num.entries");
  const uint64_t ranges = tail.Number("num.range-deletions");
  FileFacts facts;
  facts.table_keys = entries - std::min(entries, ranges);
  facts.deletions = std::max(tail.Number("deleted.keys"), ranges) - ranges;
  facts.filter_keys = tail.Number("num.filter_entries");
  facts.bytes = tail.Number("filter.size");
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

FilterContents ReadFilterContents(const LiveFile& file) {
  TableTail tail(file.path);
  FilterContents contents;
  if (tail.FilterName().empty()) {
    contents.rate = 1;
    return contents;
  }
  // A partition's share of the bytes stands for its share of the lookups.
  double bytes = 0;
  double matching_bytes = 0;
  try {
    tail.ReadFilter([&](std::string_view block) {
      ++contents.blocks;
      if (!IsBuiltinName(tail.FilterName())) return;
      const measure::BlockFormat format = measure::FormatOf(block);
      contents.bytes_by_format[format] += block.size();
      if (format == measure::BlockFormat::kUnknown) throw Damaged("no format");
      if (format == measure::BlockFormat::kEmpty) return;
      bytes += block.size();
      matching_bytes += block.size() * RateOfBlock(format, block);
    });
  } catch (const Damaged&) {
    contents.damaged = true;
  }
  if (bytes != 0 && !contents.damaged) contents.rate = matching_bytes / bytes;
  return contents;
}

FileFilter InspectFilter(const LiveFile& file) {
  try {
    return {ReadFacts(file), ReadFilterContents(file)};
  } catch (const std::runtime_error& error) {
    Fail("cannot read {}: {}.", file.path, error.what());
  }
}

}  // namespace aleph::bench
