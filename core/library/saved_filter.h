// The saved form of a library filter: its schedule and its prefixes, in order.
// It says nothing of pockets, so the table is free to change.
// docs/saved-filter.md gives every byte.

#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "core/library/counting_filter.h"

namespace aleph::internal {

// <aleph/filter.h> states the contracts.
std::string SaveFilter(const CountingFilter& filter);
void SaveFilter(const CountingFilter& filter, std::ostream& out);

// Time and memory are linear in the bytes read, whatever those claim.
CountingFilter LoadFilter(std::string_view bytes);
CountingFilter LoadFilter(std::istream& in);

}  // namespace aleph::internal
