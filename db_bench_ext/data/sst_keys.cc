#include "db_bench_ext/data/sst_keys.h"

#include <absl/strings/strip.h>
#include <rocksdb/comparator.h>
#include <rocksdb/convenience.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/sst_file_reader.h>

#include "benchmarks/support/interrupt.h"
#include "db_bench_ext/data/coding.h"

namespace aleph::bench {
namespace {

// Lets the iterator pass over merge operands, whose values do not matter here.
class DiscardingMerge : public rocksdb::MergeOperator {
 public:
  const char* Name() const override { return "DiscardingMerge"; }

  bool FullMergeV2(const MergeOperationInput& /*input*/,
                   MergeOperationOutput* /*output*/) const override {
    return true;
  }
};

// Empty if the file needs a comparator or an extractor that RocksDB lacks.
std::optional<rocksdb::Options> ReaderOptions(const LiveFile& file,
                                              const TableFacts& facts) {
  absl::string_view comparator = file.family->comparator;
  if (facts.timestamps_dropped) absl::ConsumeSuffix(&comparator, ".u64ts");
  rocksdb::ConfigOptions strict;
  strict.ignore_unsupported_options = false;
  rocksdb::Options options;
  options.merge_operator = std::make_shared<DiscardingMerge>();
  options.comparator = nullptr;
  if (!rocksdb::Comparator::CreateFromString(strict, std::string(comparator),
                                             &options.comparator)
           .ok() ||
      options.comparator == nullptr ||
      !rocksdb::SliceTransform::CreateFromString(strict, facts.prefix_extractor,
                                                 &options.prefix_extractor)
           .ok()) {
    return std::nullopt;
  }
  return options;
}

bool Readable(const rocksdb::Status& status) {
  if (absl::StrContains(status.ToString(), "checksum mismatch")) {
    throw Damaged(status.ToString());
  }
  return status.ok();
}

}  // namespace

std::optional<measure::KeyList> ReadFilterKeys(const LiveFile& file,
                                               const TableFacts& facts,
                                               size_t most) {
  const auto options = ReaderOptions(file, facts);
  if (!options) return std::nullopt;
  rocksdb::SstFileReader reader(*options);
  if (!Readable(reader.Open(file.path))) return std::nullopt;

  const std::string newest(options->comparator->timestamp_size(), '\xff');
  const rocksdb::Slice timestamp(newest);
  rocksdb::ReadOptions reading;
  reading.fill_cache = false;
  reading.total_order_seek = true;
  if (!newest.empty()) reading.timestamp = &timestamp;
  const std::unique_ptr<rocksdb::Iterator> cursor(reader.NewIterator(reading));

  const rocksdb::SliceTransform* extractor = options->prefix_extractor.get();
  measure::KeyList keys;
  std::optional<std::string> last_prefix;
  for (cursor->SeekToFirst(); cursor->Valid() && keys.size() < most;
       cursor->Next()) {
    ThrowIfInterrupted();
    const rocksdb::Slice key = cursor->key();
    if (facts.whole_keys) keys.Add(key.ToStringView());
    if (extractor != nullptr && extractor->InDomain(key)) {
      const auto prefix = extractor->Transform(key).ToStringView();
      const bool is_the_key = facts.whole_keys && prefix.size() == key.size();
      if (last_prefix != prefix && !is_the_key) keys.Add(prefix);
      last_prefix = prefix;
    }
  }
  if (!Readable(cursor->status())) return std::nullopt;
  return keys;
}

}  // namespace aleph::bench
