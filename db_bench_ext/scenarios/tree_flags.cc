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

// The default of --keys_per_flush.
int64_t UsualFlush(const tree::Recipe& recipe, int64_t keys) {
  if (!recipe.default_sizes) {
    // The recipe's own, unless that would make fewer flushes than a million
    // keys do, or over twice as many.
    const int64_t in_proportion = keys * recipe.keys_per_flush / 1'000'000;
    return std::max<int64_t>(
        std::clamp<int64_t>(recipe.keys_per_flush, in_proportion / 2,
                            in_proportion),
        1);
  }
  // In a memtable, an entry also takes 2 bytes of lengths, 4/3 of a pointer in
  // the skip list, and 3.5 bytes of padding on average.
  constexpr double kMemTableBytes = kEntryBytes + 2 + 8 * 4.0 / 3 + 3.5;
  const auto fit = static_cast<int64_t>(rocksdb::Options().write_buffer_size /
                                        (kMemTableBytes + recipe.value_bytes));
  if (keys < fit * tree::kCountedFlushes) {
    Fail(
        "--default_sizes needs a --num of at least {} to fill {} memtables. "
        "With a larger --value_size, fewer keys will do.",
        fit * tree::kCountedFlushes, tree::kCountedFlushes);
  }
  return fit;
}

}  // namespace

TreeSetup TakeTreeSetup(Plan& plan, const tree::Recipe& usual_recipe) {
  Flags& flags = plan.CommandLine();
  TreeSetup setup{usual_recipe};
  tree::Recipe& recipe = setup.recipe;
  const int64_t keys = flags.TakeInteger(
      "num", 1'000'000, 2 * tree::kCountedFlushes, kLargestCount);
  setup.keys = keys;
  recipe.value_bytes =
      flags.TakeInteger("value_size", recipe.value_bytes, 0, 1 << 20);
  recipe.default_sizes = flags.TakeSwitch("default_sizes");
  recipe.keys_per_flush =
      flags.TakeInteger("keys_per_flush", UsualFlush(recipe, keys), 1,
                        keys / tree::kCountedFlushes);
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
