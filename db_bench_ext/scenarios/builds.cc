#include "db_bench_ext/scenarios/builds.h"

namespace aleph::bench {

std::vector<Candidate> TakeBuilders(Flags& flags, double bits) {
  std::vector<Candidate> builders = WithoutNone(TakeFilters(flags, bits));
  if (builders.empty()) Fail("--filters=none leaves no filter to build.");
  return builders;
}

measure::Measurement MeasureBuild(
    const Candidate& filter, const measure::KeyList& keys,
    size_t absent_queries, measure::Partitions partitions,
    const rocksdb::BlockBasedTableOptions& table) {
  const measure::Measurement measured =
      measure::MeasureSpace(measure::Policy(filter.Policy(), table), keys,
                            keys.size(), absent_queries, partitions);
  if (measured.false_negatives != 0) {
    Fail("{} lost {} of its {} keys.", filter.name, measured.false_negatives,
         measured.keys);
  }
  return measured;
}

}  // namespace aleph::bench
