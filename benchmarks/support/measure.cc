#include "benchmarks/support/measure.h"

#include <algorithm>

#include "benchmarks/support/heap_meter.h"

namespace aleph::measure {

Measurement MeasureSpace(const Policy& policy, const KeyList& keys,
                         size_t count, size_t absent_queries,
                         Partitions partitions) {
  const HeapMeter meter;
  const std::vector<Block> blocks = BuildFile(policy, keys, count, partitions);
  Measurement result;
  result.peak_bytes = meter.PeakBytes();

  for (const Block& block : blocks) {
    const auto reader = policy.NewReader(block.bytes);
    const size_t keys_end = result.keys + block.keys;
    const size_t queries_end = absent_queries * ++result.blocks / blocks.size();
    result.bytes += block.bytes.size();
    result.false_negatives +=
        CountFalseNegatives(*reader, keys, result.keys, keys_end);
    result.false_positives +=
        CountFalsePositives(*reader, result.absent_queries, queries_end);
    result.keys = keys_end;
    result.absent_queries = queries_end;
  }
  return result;
}

std::vector<Block> BuildFile(const Policy& policy, const KeyList& keys,
                             size_t count, Partitions partitions) {
  const auto builder = policy.NewBuilder();
  const size_t each = std::max<size_t>(
      1, partitions.bytes == 0
             ? count
             : std::min(partitions.most_keys,
                        builder->ApproximateNumEntries(partitions.bytes)));
  std::vector<Block> blocks;
  size_t begin = 0;
  do {
    blocks.push_back(
        policy.Build(*builder, keys, begin, std::min(begin + each, count)));
    begin += each;
  } while (begin < count);
  return blocks;
}

size_t CountFalseNegatives(rocksdb::FilterBitsReader& reader,
                           const KeyList& keys, size_t begin, size_t end) {
  size_t missed = 0;
  for (size_t i = begin; i < end; ++i) {
    missed += reader.MayMatch(keys[i]) ? 0 : 1;
  }
  return missed;
}

size_t CountFalsePositives(rocksdb::FilterBitsReader& reader, size_t begin,
                           size_t end) {
  size_t matched = 0;
  for (size_t i = begin; i < end; ++i) {
    matched += reader.MayMatch(Key(kAbsent, i).View()) ? 1 : 0;
  }
  return matched;
}

}  // namespace aleph::measure
