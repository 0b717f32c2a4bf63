#include "plugin/inspect/filter_blocks.h"

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>

#include <exception>
#include <memory>

#include "plugin/compat/builtin_filters.h"
#include "plugin/compat/optional_reader.h"  // For its weak symbols.

namespace aleph::internal {
namespace {

// Opening a file hands its filter, or every partition of it, to the policy that
// goes by the name in the file.
class VisitingPolicy : public rocks::FilterPolicy {
 public:
  explicit VisitingPolicy(const std::function<void(std::string_view)>& visit)
      : visit_(visit) {}

  const char* Name() const override { return "VisitingPolicy"; }
  const char* CompatibilityName() const override {
    return kBuiltinCompatibilityName;
  }

  rocks::FilterBitsBuilder* GetBuilderWithContext(
      const rocks::FilterBuildingContext& /*context*/) const override {
    return nullptr;
  }

  rocks::FilterBitsReader* GetFilterBitsReader(
      const rocks::Slice& contents) const override {
    try {
      visit_(contents.ToStringView());
    } catch (const std::exception&) {
      thrown_ = std::current_exception();
    }
    return nullptr;
  }

  // An exception may not pass through RocksDB, so it waits here.
  void Rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  const std::function<void(std::string_view)>& visit_;
  mutable std::exception_ptr thrown_;
};

}  // namespace

rocks::Status ReadFilterBlocks(
    const std::string& path, rocks::Options options,
    const std::function<void(std::string_view block)>& visit,
    rocks::TableProperties* properties) {
  const auto policy = std::make_shared<VisitingPolicy>(visit);
  rocks::BlockBasedTableOptions table;
  table.filter_policy = policy;
  // Partitions are read only into a cache. This one keeps none of them.
  table.block_cache = rocks::NewLRUCache(0, /*num_shard_bits=*/0);
  options.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
  rocks::SstFileReader reader(options);
  rocks::Status status = reader.Open(path);
  policy->Rethrow();
  if (status.ok()) *properties = *reader.GetTableProperties();
  return status;
}

}  // namespace aleph::internal
