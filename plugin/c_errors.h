// Turns a Status or an exception into an error in the style of rocksdb/c.h.

#pragma once

#include <rocksdb/status.h>

#include <cstdlib>
#include <cstring>
#include <exception>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Runs `work`, which returns a Status. If that fails or throws, `*errptr` gets
// a message from malloc(), in place of any earlier one.
template <typename Work>
void ReportErrors(char** errptr, const Work& work) noexcept {
  const auto report = [errptr](const char* message) {
    if (errptr == nullptr) return;
    std::free(*errptr);
    *errptr = strdup(message);
  };
  try {
    const rocks::Status status = work();
    if (!status.ok()) report(status.ToString().c_str());
  } catch (const std::exception& error) {
    report(error.what());
  }
}

}  // namespace aleph::internal
