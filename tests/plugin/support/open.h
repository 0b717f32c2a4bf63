// Helpers that need no GoogleTest, for use both by the tests and by the
// programs that the tests run.

#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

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

// The names of the listeners, in order and separated by spaces. A listener that
// has no name is "-".
inline std::string ListenerNames(const rocks::DBOptions& options) {
  std::string names;
  for (const auto& listener : options.listeners) {
    if (!names.empty()) names += ' ';
    names += *listener->Name() != '\0' ? listener->Name() : "-";
  }
  return names;
}

}  // namespace aleph::test
