#include "db_bench_ext/scenarios/tree_flags.h"

#include <algorithm>

namespace aleph::bench {
namespace {

// The limit on a flush's bytes. Every tree holds several copies of one flush in
// memory.
constexpr int64_t kLargestFlush = 256 << 20;

const std::vector<std::pair<std::string, tree::Shape>> kShapes = {
    {"leveled", tree::Shape::kLeveled},
    {"reopened", tree::Shape::kReopened},
    {"static-levels", tree::Shape::kStaticLevels},
    {"universal", tree::Shape::kUniversal},
    {"in-order", tree::Shape::kInOrder},
    {"fifo", tree::Shape::kFifo},
    {"bulk-load", tree::Shape::kBulkLoad}};

std::vector<Candidate> TakeTreeFilters(Flags& flags, double bits) {
  // With no filter, RocksDB does not count the reads that are wasted.
  std::vector<Candidate> filters = WithoutNone(TakeFilters(
      flags, bits,
      {"bloom", "ribbon", "aleph-auto", "ribbon-budget", "aleph-budget"}));
  if (filters.empty()) Fail("--filters=none leaves no filter for the tree.");
  return filters;
}

}  // namespace

TreeSetup TakeTreeSetup(Plan& plan, const tree::Recipe& usual_recipe) {
  Flags& flags = plan.CommandLine();
  TreeSetup setup{usual_recipe};
  tree::Recipe& recipe = setup.recipe;
  const int64_t keys = flags.TakeInteger(
      "num", 1'000'000, 2 * tree::kCountedFlushes, kLargestCount);
  // The usual flush, unless that would make fewer flushes than a million keys
  // do, or over twice as many.
  const int64_t in_proportion = keys * recipe.keys_per_flush / 1'000'000;
  const int64_t usual = std::clamp<int64_t>(recipe.keys_per_flush,
                                            in_proportion / 2, in_proportion);
  setup.keys = keys;
  recipe.keys_per_flush =
      flags.TakeInteger("keys_per_flush", std::max<int64_t>(usual, 1), 1,
                        keys / tree::kCountedFlushes);
  recipe.value_bytes =
      flags.TakeInteger("value_size", recipe.value_bytes, 0, 1 << 20);
  if (recipe.keys_per_flush * (kEntryBytes + recipe.value_bytes) >
      kLargestFlush) {
    Fail(
        "a flush of {} keys would pass {} bytes. Lower --keys_per_flush or "
        "--value_size.",
        recipe.keys_per_flush, kLargestFlush);
  }
  recipe.seed = plan.Seed();
  recipe.listener = !flags.TakeSwitch("without_listener");
  setup.repeats = plan.MostRepeats();
  return setup;
}

std::vector<std::pair<std::string, tree::Shape>> TakeShapes(Flags& flags) {
  Strings names;
  for (const auto& shape : kShapes) names.push_back(shape.first);
  const Strings chosen = flags.TakeList("shape");
  if (chosen.empty()) return {kShapes[0]};
  if (Contains(chosen, "all")) return kShapes;
  std::vector<std::pair<std::string, tree::Shape>> shapes;
  for (const std::string& name : chosen) {
    shapes.push_back(kShapes[IndexOfChoice("shape", name, names)]);
  }
  return shapes;
}

std::vector<TreeCase> TakeTreeCases(Flags& flags, TreeSetup setup,
                                    std::vector<double> sweep) {
  setup.partitioned = flags.TakeSwitch("partition_index_and_filters");
  absl::c_sort(sweep);
  std::vector<TreeCase> cases;
  for (const auto& [shape, its_shape] : TakeShapes(flags)) {
    setup.recipe.shape = its_shape;
    for (const double bits : sweep) {
      cases.push_back({fmt::format("{}, {} bits", shape, bits), setup,
                       TakeTreeFilters(flags, bits)});
    }
  }
  return cases;
}

}  // namespace aleph::bench
