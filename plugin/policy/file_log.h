// What a builder writes to the LOG about the filter of one SST file.

#pragma once

#include <rocksdb/env.h>
#include <rocksdb/filter_policy.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "plugin/policy/file_rates.h"

namespace aleph::internal {

// Only the constructor throws. The context's logger must outlive this object.
class FileLog {
 public:
  explicit FileLog(const rocks::FilterBuildingContext& context);

  void AddBlock(uint64_t keys, size_t bytes);
  bool HasBlocks() const { return blocks_ != 0; }

  // Only the file's first warning is written.
  void WarnOfMatchingAll(const char* cause);
  // Sums up the file, if it has a block. `rate` is used if `rates` is null.
  void WriteSummary(const char* layout, double rate,
                    const FileRates* rates) const;

  rocks::Logger* logger() const { return logger_; }

 private:
  rocks::Logger* const logger_;
  const std::string column_family_;
  const int level_;
  uint64_t keys_ = 0;
  uint64_t blocks_ = 0;
  uint64_t bytes_ = 0;
  bool warned_ = false;
};

}  // namespace aleph::internal
