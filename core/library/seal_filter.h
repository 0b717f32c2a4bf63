// Seals a library filter into a block.

#pragma once

#include <string>

#include "core/library/counting_filter.h"

namespace aleph::internal {

// Filter::Seal() states the contract.
std::string SealFilter(const CountingFilter& filter, double rate,
                       Layout layout);

}  // namespace aleph::internal
