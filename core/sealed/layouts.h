// The list of layouts, which are the encodings of a filter block. Everything
// that differs between layouts is in a description struct, such as the one in
// quotient_layout.h, with these members:
//
//   kName        its value for the option `layout`
//   kKind        its tag in the trailer
//   kSpareBits   the bits in a builder's slot, beyond log2(1 / rate)
//   kOldestBits  the bits in the oldest hash prefixes, beyond log2(1 / rate)
//   Plan         turns a PlanRequest into a BlockPlan
//   Writer       a LayoutWriter, with ScratchBytes(plan)
//   View         answers queries in stages, as block_reader.cc calls them
//   Estimate     estimates a finished block's cells and rate
//
// To add a layout, write its description, writer and view, and add an
// enumerator to Layout and a case to WithLayout(). If the case or any member is
// missing, core does not compile.

#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "aleph/sealed_filter.h"
#include "core/sealed/compact_layout.h"
#include "core/sealed/quotient_layout.h"

namespace aleph::internal {

// Returns visit(description), or a value-initialised result if `layout` is not
// one of aleph's own.
template <typename Visit>
constexpr auto WithLayout(Layout layout, const Visit& visit) {
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"
  switch (layout) {
    case Layout::kQuotient:
      return visit(QuotientLayout{});
    case Layout::kCompact:
      return visit(CompactLayout{});
    case Layout::kRibbon:
      break;
  }
#pragma GCC diagnostic pop
  return decltype(visit(QuotientLayout{}))();
}

// Null if `layout` is not one of aleph's own.
constexpr const char* NameOf(Layout layout) {
  return WithLayout(layout, [](auto description) { return description.kName; });
}

constexpr BlockKind KindOf(Layout layout) {
  return WithLayout(layout, [](auto description) { return description.kKind; });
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

// Returns "quotient, compact", for use in error messages.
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
