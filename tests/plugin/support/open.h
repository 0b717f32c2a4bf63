// Helpers that need no GoogleTest, for use both by the tests and by the
// programs that the tests run.

#pragma once

#include <rocksdb/db.h>

#include <memory>
#include <string>

#include "plugin/compat/opened.h"

namespace aleph::test {

namespace rocks = ROCKSDB_NAMESPACE;
using internal::Opened;

// Eight digits, so that keys sort as their numbers do.
inline std::string Key(int number) {
  return std::to_string(100'000'000 + number).substr(1);
}

}  // namespace aleph::test
