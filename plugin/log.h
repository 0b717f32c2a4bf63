// Writes to a database's LOG.

#pragma once

#include <rocksdb/env.h>

#include <cstdarg>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Does nothing if `logger` is null, or if `level` is below the logger's log
// level. That is checked here because a subclass's Logv() need not check it.
// The line is also dropped if the logger throws, as when memory runs out.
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
    // Ignored: there is nowhere else to report a failure to log.
  }
  va_end(arguments);
}

}  // namespace aleph::internal
