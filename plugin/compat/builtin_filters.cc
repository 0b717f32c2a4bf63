#include "plugin/compat/builtin_filters.h"

#include <rocksdb/convenience.h>

#include <cstddef>
#include <stdexcept>

#include "plugin/compat/builtin_block.h"

namespace aleph::internal {
std::shared_ptr<const rocks::FilterPolicy> BuiltinPolicyNamed(
    const std::string& text) {
  const std::string name = text.substr(0, text.find(':'));
  if (name == text || (name != "bloomfilter" && name != "ribbonfilter") ||
      text.find_first_of("=;{}") != std::string::npos) {
    return nullptr;
  }
  std::shared_ptr<const rocks::FilterPolicy> policy;
  try {
    rocks::FilterPolicy::CreateFromString(rocks::ConfigOptions(), text, &policy)
        .PermitUncheckedError();
  } catch (const std::logic_error&) {
    // RocksDB throws if a number in `text` is out of range. Return null.
  }
  return policy;
}

bool CouldBeBuiltinBlock(std::string_view block) {
  // Every built-in filter is a multiple of 16 bytes, followed by the metadata.
  constexpr size_t kUnitBytes = 16;
  if (block.size() < kUnitBytes ||
      block.size() % kUnitBytes != BuiltinBlock::kMetadataBytes) {
    return false;
  }
  // Even the least accurate Ribbon filter uses more than a quarter of a bit per
  // row, so a real one has at most 4 rows for each bit of the block.
  return ParseBuiltinBlock(block).ribbon_rows <=
         4 * 8 * kUnitBytes * (block.size() / kUnitBytes);
}

}  // namespace aleph::internal
