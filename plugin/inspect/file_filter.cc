#include "plugin/inspect/file_filter.h"

#include <rocksdb/env.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <exception>
#include <map>
#include <memory>

#include "core/sealed/block_summary.h"
#include "core/sealed/layouts.h"
#include "core/sealed/trailer.h"
#include "plugin/compat/builtin_block.h"
#include "plugin/inspect/filter_blocks.h"

namespace aleph::internal {
namespace {

struct BlockFilter {
  std::string kind;
  double rate;
};

BlockFilter DescribeBlock(std::string_view block) {
  if (HasAlephMagic(block)) {
    const BlockSummary summary = Summarize(block);
    return {summary.layout ? std::string("aleph-") + NameOf(*summary.layout)
                           : "aleph",
            summary.rate};
  }
  switch (ParseBuiltinBlock(block).kind) {
    case BuiltinKind::kEmpty:
      return {"none", 0};
    case BuiltinKind::kMatchAll:
      return {"none", 1};
    case BuiltinKind::kLegacyBloom:
    case BuiltinKind::kBloom:
      return {"bloom", BuiltinBlockRate(block)};
    case BuiltinKind::kRibbon:
      return {"ribbon", BuiltinBlockRate(block)};
    case BuiltinKind::kUnknown:
      break;
  }
  return {"other", NAN};
}

// Whether the file is a whole table of one of RocksDB's other formats, each of
// which ends in a number of its own.
bool IsAnotherFormat(const std::string& path, rocks::Env& env) {
  constexpr uint64_t kPlain = 0x8242229663bf9564;
  constexpr uint64_t kLegacyPlain = 0x4f3418eb7a8f13b8;
  constexpr uint64_t kCuckoo = 0x926789d0c5f17873;
  uint64_t size = 0;
  std::unique_ptr<rocks::RandomAccessFile> file;
  char scratch[sizeof(uint64_t)];
  rocks::Slice end;
  if (!env.GetFileSize(path, &size).ok() || size < sizeof(scratch) ||
      !env.NewRandomAccessFile(path, &file, {}).ok() ||
      !file->Read(size - sizeof(scratch), sizeof(scratch), &end, scratch)
           .ok()) {
    return false;
  }
  uint64_t magic = 0;
  std::memcpy(&magic, end.data(), end.size());
  return magic == kPlain || magic == kLegacyPlain || magic == kCuckoo;
}

}  // namespace

FileFilter DescribeFilter(const std::string& path,
                          const rocks::Options& options) {
  // A partition is asked about as often as it is large, and the last may be
  // tiny. They may differ in kind: Ribbon writes a small one as Bloom.
  std::map<std::string, size_t> bytes_by_kind;
  double rate_sum = 0;
  size_t bytes = 0;
  const auto add = [&](std::string_view block) {
    const BlockFilter described = DescribeBlock(block);
    bytes_by_kind[described.kind] += block.size();
    rate_sum += described.rate * static_cast<double>(block.size());
    bytes += block.size();
  };
  rocks::TableProperties properties;
  std::string error;
  try {
    const auto status = ReadFilterBlocks(path, options, add, &properties);
    if (!status.ok()) error = status.ToString();
  } catch (const std::exception& thrown) {
    error = thrown.what();
  }
  if (!error.empty()) {
    if (IsAnotherFormat(path, *options.env)) return {"other", 0, 0, NAN};
    return {"unreadable", 0, 0, NAN, error};
  }

  FileFilter filter = {"none", properties.num_filter_entries,
                       properties.filter_size, 1};
  if (bytes != 0) {
    filter.kind = std::max_element(bytes_by_kind.begin(), bytes_by_kind.end(),
                                   [](const auto& a, const auto& b) {
                                     return a.second < b.second;
                                   })
                      ->first;
    filter.rate = rate_sum / static_cast<double>(bytes);
  } else if (filter.keys != 0) {
    // Another policy's filter, or one too damaged for RocksDB to hand over.
    filter.kind = "other";
    filter.rate = NAN;
  }
  return filter;
}

}  // namespace aleph::internal
