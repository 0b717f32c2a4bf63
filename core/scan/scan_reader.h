// Queries a scan filter in place.

#pragma once

#include <string_view>

namespace aleph::internal::scan {

enum class Answer {
  kMayMatch,
  kNoKey,
  kAllKeysBefore,  // There is no key in the range, nor after it.
};

// Whether the filter's keys may include one in [begin, end), which must not be
// empty. Any bytes are safe to pass. If the filter has an unknown version, or
// is damaged where this query reads it, the answer is kMayMatch.
Answer Query(std::string_view filter, std::string_view begin,
             std::string_view end);

// Whether the filter has this release's version, and every checksum is right.
bool IsIntact(std::string_view filter);

}  // namespace aleph::internal::scan
