// Saves and loads a library filter. The format holds the filter's Schedule and
// its hash prefixes in order. It does not depend on how pockets are laid out,
// so that layout can change between releases. docs/saved-filter.md specifies
// the format.

#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "core/library/counting_filter.h"

namespace aleph::internal {

// See Filter::Save() and Filter::SaveTo().
std::string SaveFilter(const CountingFilter& filter);
void SaveFilter(const CountingFilter& filter, std::ostream& out);

// See Filter::Load() and Filter::LoadFrom(). Time and memory are linear in the
// bytes actually read, whatever sizes the input claims.
CountingFilter LoadFilter(std::string_view bytes);
CountingFilter LoadFilter(std::istream& in);

}  // namespace aleph::internal
