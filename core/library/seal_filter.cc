#include "core/library/seal_filter.h"

#include <algorithm>
#include <new>
#include <stdexcept>
#include <vector>

#include "core/sealed/layouts.h"
#include "core/sealed/plan.h"
#include "core/sealed/sealer.h"
#include "core/sealed/wide_list.h"

namespace aleph::internal {

// The block's size depends only on the stored hash prefixes, and not on the
// size of the table or on its zero slots.
std::string SealFilter(const CountingFilter& filter, double rate,
                       Layout layout) {
  CheckRate(rate);
  if (NameOf(layout) == nullptr) {
    throw std::invalid_argument("aleph: a sealed filter's layout is one of " +
                                LayoutNames());
  }
  const PrefixTable& table = filter.table();
  if (table.entries() == 0) return std::string(TrivialBlock(BlockKind::kEmpty));
  if (table.entries() > uint64_t{1} << 32) {
    throw std::length_error(
        "aleph: a sealed filter holds at most 2^32 distinct keys");
  }
  // Sealing cannot go below the filter's own false-positive rate, so aiming far
  // below it would only waste space.
  rate = std::max(rate, filter.ExpectedRate());
  PlanOptions options;
  options.checksum = true;
  const BlockPlan plan =
      PlanBlock(table.CountByLength().entries, 1, rate, layout, options);

  // Give the sealer ranges of about 512 hash prefixes each. Use larger ranges
  // if necessary, so that only prefixes bound for the wide list can span two of
  // them.
  const int entry_bits = BitWidth(table.entries());
  const int depth = std::max(
      std::min(entry_bits - 10, plan.trailer.cell_bits - kNarrowBits), 0);

  // BlockOutput needs 8-byte alignment. A string this long is on the heap,
  // which provides that.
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
