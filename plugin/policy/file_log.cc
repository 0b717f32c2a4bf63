#include "plugin/policy/file_log.h"

#include <array>
#include <cinttypes>
#include <cstdio>
#include <utility>

#include "plugin/log.h"

namespace aleph::internal {

FileLog::FileLog(const rocks::FilterBuildingContext& context)
    : logger_(context.info_log),
      column_family_(context.column_family_name),
      level_(context.level_at_creation) {}

void FileLog::AddBlock(uint64_t keys, size_t bytes) {
  keys_ += keys;
  ++blocks_;
  bytes_ += bytes;
}

void FileLog::WarnOfMatchingAll(const char* cause) {
  if (std::exchange(warned_, true)) return;
  WriteLog(logger_, rocks::WARN_LEVEL,
           "[alephfilter] column_family=%s filter matches every key: %s",
           column_family_.c_str(), cause);
}

void FileLog::WriteSummary(const char* layout, double rate,
                           const FileRates* rates) const {
  if (blocks_ == 0) return;
  std::array<char, 80> choice{};
  if (rates != nullptr && keys_ != 0) {
    rate = rates->MeanRate();
    if (const char* why = rates->WhyOneRate()) {
      (void)std::snprintf(choice.data(), choice.size(), " (one rate: %s)", why);
    } else {
      (void)std::snprintf(choice.data(), choice.size(), " share=%.3g",
                          rates->Share());
    }
  }
  WriteLog(logger_, rocks::INFO_LEVEL,
           "[alephfilter] column_family=%s level=%d layout=%s rate=%.3g "
           "keys=%" PRIu64 " blocks=%" PRIu64 " bytes=%" PRIu64 "%s",
           column_family_.c_str(), level_, layout, rate, keys_, blocks_, bytes_,
           choice.data());
}

}  // namespace aleph::internal
