#include "plugin/inspect/file_filter.h"

#include "core/sealed/trailer.h"

namespace aleph::internal {

void FileFilter::AddBlock(std::string_view block) {
  ++blocks;
  if (block.empty()) return;
  uint64_t bytes_before = 0;
  for (const auto& [format, size] : bytes_by_format) bytes_before += size;
  bytes_by_format[FormatOf(block)] += block.size();
  has_aleph_block = has_aleph_block || HasAlephMagic(block);

  // Counting a rate is slow, and a file's partitions all have the same bits per
  // key. The first 32 KiB take 131,072 queries, and then stand for the rest.
  constexpr uint64_t kMostBytesCounted = 32 << 10;
  if (bytes_before >= kMostBytesCounted && RateIsCounted(block)) return;
  const double block_rate = RateOf(block);
  const double weight = 1.0 * block.size() / (bytes_before + block.size());
  rate = bytes_before == 0 ? block_rate : rate + (block_rate - rate) * weight;
}

}  // namespace aleph::internal
