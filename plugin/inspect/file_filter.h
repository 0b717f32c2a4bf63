// What the filter of one SST file is, judged from its blocks. The file's
// properties name only the policy, which may have written another's blocks.

#pragma once

#include <rocksdb/options.h>

#include <cstdint>
#include <string>

#include "plugin/compat/version.h"

namespace aleph::internal {

struct FileFilter {
  // As Inspection::Level::filter.
  std::string kind;
  uint64_t keys = 0;
  uint64_t bytes = 0;
  double rate = 1;
  // Why the kind is "unreadable"; otherwise empty.
  std::string error{};
};

// `options` are those of the file's family, and the database's Env. Throws
// std::bad_alloc.
FileFilter DescribeFilter(const std::string& path,
                          const rocks::Options& options);

}  // namespace aleph::internal
