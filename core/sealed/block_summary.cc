#include "core/sealed/block_summary.h"

#include <algorithm>
#include <cmath>

#include "core/sealed/layouts.h"
#include "core/table/prefix.h"

namespace aleph::internal {
namespace {

// Estimates the fraction of all hashes that the wide list matches, from up to
// 64 evenly spaced entries.
double WideFraction(std::string_view list) {
  const size_t count = list.size() / 8;
  const size_t samples = std::min<size_t>(count, 64);
  double sum = 0;
  for (size_t i = 0; i < samples; ++i) {
    const char* entry = list.data() + 8 * (i * count / samples);
    const uint64_t prefix = Load<uint64_t>(entry);
    // A repeat of the previous entry matches no further hashes.
    if (entry != list.data() && Load<uint64_t>(entry - 8) == prefix) continue;
    sum += prefix == 0 ? 1 : std::ldexp(1, -Length(prefix));
  }
  return count == 0
             ? 0
             : sum * static_cast<double>(count) / static_cast<double>(samples);
}

}  // namespace

BlockSummary Summarize(std::string_view block) {
  const Sections sections = SplitBlock(block);
  const Trailer& trailer = sections.trailer;
  if (trailer.kind == BlockKind::kEmpty) return {1, std::nullopt, 0, 0};
  if (trailer.kind == BlockKind::kMatchAll) return {1, std::nullopt, 0, 1};
  const std::optional<Layout> layout = LayoutOf(trailer.kind);
  if (!layout) return {};
  return WithLayout(*layout, [&](auto description) -> BlockSummary {
    typename decltype(description)::View view{};
    if (!view.Open(sections.body, trailer)) return {};
    const BodyEstimate body = description.Estimate(view, trailer);
    const double passed = (1 - std::clamp(body.rate, 0.0, 1.0)) *
                          (1 - std::min(WideFraction(sections.wide), 1.0));
    const auto cells =
        static_cast<uint64_t>(std::llround(std::max(body.cells, 0.0)));
    return {trailer.version, layout, cells + trailer.wide, 1 - passed};
  });
}

}  // namespace aleph::internal
