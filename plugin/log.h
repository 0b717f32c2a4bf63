// Writes to a database's LOG.

#pragma once

#include <rocksdb/env.h>

#include <cstdarg>

#include "plugin/compat/version.h"

namespace aleph::internal {

// `logger` may be null. A line is dropped if it is below the logger's level,
// which a subclass's Logv() need not check, or if there is no memory for it.
[[gnu::format(printf, 3, 4)]] inline void WriteLog(rocks::Logger* logger,
                                                   rocks::InfoLogLevel level,
                                                   const char* format,
                                                   ...) noexcept {
  if (logger == nullptr || level < logger->GetInfoLogLevel()) return;
  va_list arguments;
  va_start(arguments, format);
  try {
    logger->Logv(level, format, arguments);
  } catch (...) {
    // The LOG is the only place to report this.
  }
  va_end(arguments);
}

}  // namespace aleph::internal
