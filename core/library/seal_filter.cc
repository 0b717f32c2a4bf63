#include "core/library/seal_filter.h"

#include <algorithm>
#include <new>
#include <stdexcept>
#include <vector>

#include "core/sealed/plan.h"
#include "core/sealed/sealer.h"
#include "core/sealed/wide_list.h"

namespace aleph::internal {

// The block is planned from the prefixes alone. The table's size, and the zero
// slots that its void prefixes have there, play no part.
std::string SealFilter(const CountingFilter& filter, double rate,
                       Layout layout) {
  CheckRate(rate);
  const PrefixTable& table = filter.table();
  if (table.entries() == 0) return std::string(TrivialBlock(BlockKind::kEmpty));
  if (table.entries() > uint64_t{1} << 32) {
    throw std::length_error(
        "aleph: a sealed filter holds at most 2^32 distinct keys");
  }
  // Cells much finer than the prefixes cost space and gain nothing.
  rate = std::max(rate, filter.ExpectedRate());
  PlanOptions options;
  options.checksum = true;
  const BlockPlan plan =
      PlanBlock(table.CountByLength().entries, 1, rate, layout, options);

  // The sealer takes ranges of about 512 prefixes, or larger ones if a prefix
  // that is not wide would otherwise span two.
  const int entry_bits = 64 - __builtin_clzll(table.entries());
  const int depth = std::max(
      std::min(entry_bits - 10, plan.trailer.cell_bits - kNarrowBits), 0);

  // The heap aligns a string as long as a block.
  std::string block(plan.Bytes(), '\0');
  BlockOutput output(block.data(), plan.FrontBytes());
  Sealer sealer(plan, depth, output, &Heap());
  if (!sealer.Ready()) throw std::bad_alloc();
  std::vector<uint64_t> prefixes;
  uint64_t range = MakePrefix(0, depth);
  const auto next_range = [&] {
    sealer.AddPocket(range, false, prefixes.data(), prefixes.size());
    prefixes.clear();
    range += 2 * Marker(range);
  };
  table.ForEachPrefix([&](uint64_t prefix, uint64_t /*copies*/) {
    while (prefix > LastHash(range)) next_range();
    prefixes.push_back(prefix);
  });
  next_range();
  block.resize(sealer.Finish());
  block.shrink_to_fit();
  return block;
}

}  // namespace aleph::internal
