// Encodes a library filter as an immutable filter block.

#pragma once

#include <string>

#include "core/library/counting_filter.h"

namespace aleph::internal {

// See Filter::Seal().
std::string SealFilter(const CountingFilter& filter, double rate,
                       Layout layout);

}  // namespace aleph::internal
