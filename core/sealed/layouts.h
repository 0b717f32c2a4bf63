// The list of layouts. All that differs between them is in a description, such
// as quotient_layout.h, with these members:
//
//   kName        its value for the option `layout`
//   kKind        its tag in the trailer
//   kSpareBits   what a slot of the builder's table needs above log2(1 / rate)
//   kOldestBits  what its oldest prefixes need above that
//   Plan         a request's BlockPlan
//   Writer       a LayoutWriter, with ScratchBytes(plan)
//   View         answers queries in stages, as block_reader.cc calls them
//   Estimate     a finished block's cells and rate
//
// A new layout is its own files, its enumerator and a case in WithLayout().
// Without the case, or without any of those members, core does not compile.

#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "aleph/sealed_filter.h"
#include "core/sealed/compact_layout.h"
#include "core/sealed/quotient_layout.h"

namespace aleph::internal {

// Returns visit(description), or a value-initialised result for a number that
// is no layout's.
template <typename Visit>
constexpr auto WithLayout(Layout layout, const Visit& visit) {
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"
  switch (layout) {
    case Layout::kQuotient:
      return visit(QuotientLayout{});
    case Layout::kCompact:
      return visit(CompactLayout{});
  }
#pragma GCC diagnostic pop
  return decltype(visit(QuotientLayout{}))();
}

// Null for a number that is no layout's.
constexpr const char* NameOf(Layout layout) {
  return WithLayout(layout, [](auto described) { return described.kName; });
}

constexpr BlockKind KindOf(Layout layout) {
  return WithLayout(layout, [](auto described) { return described.kKind; });
}

inline constexpr auto kLayouts = [] {
  constexpr size_t kCount = [] {
    int count = 0;
    while (KindOf(static_cast<Layout>(count)) != BlockKind::kUnknown) ++count;
    return count;
  }();
  std::array<Layout, kCount> layouts{};
  for (size_t i = 0; i < kCount; ++i) layouts[i] = static_cast<Layout>(i);
  return layouts;
}();

// `name` is in lower case.
constexpr std::optional<Layout> LayoutNamed(std::string_view name) {
  for (const Layout layout : kLayouts) {
    if (name == NameOf(layout)) return layout;
  }
  return std::nullopt;
}

constexpr std::optional<Layout> LayoutOf(BlockKind kind) {
  for (const Layout layout : kLayouts) {
    if (kind == KindOf(layout)) return layout;
  }
  return std::nullopt;
}

// "quotient, compact", for a message.
inline std::string LayoutNames() {
  std::string names;
  for (const Layout layout : kLayouts) {
    names.append(names.empty() ? "" : ", ").append(NameOf(layout));
  }
  return names;
}

static_assert(
    [] {
      bool distinct = true;
      for (const Layout layout : kLayouts) {
        distinct = distinct && KindOf(layout) > BlockKind::kMatchAll &&
                   LayoutOf(KindOf(layout)) == layout &&
                   LayoutNamed(NameOf(layout)) == layout;
      }
      return distinct;
    }(),
    "each layout needs a tag and a name of its own");

}  // namespace aleph::internal
