#include "plugin/inspect/filter_blocks.h"

#include <rocksdb/cache.h>
#include <rocksdb/env.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>

#include <cstring>
#include <exception>
#include <memory>

#include "core/scan/scan_reader.h"
#include "plugin/compat/builtin_filters.h"
#include "plugin/scan/scan_property.h"

namespace aleph::internal {
namespace {

// When RocksDB opens a file, it passes the filter, or every partition of it, to
// the policy whose CompatibilityName() the file records. This policy passes
// each such block to a visitor.
class VisitingPolicy : public rocks::FilterPolicy {
 public:
  explicit VisitingPolicy(const BlockVisitor& visit) : visit_(visit) {}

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

  // RocksDB is not exception-safe, so GetFilterBitsReader() stores an
  // exception. This throws it once RocksDB has returned.
  void Rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  const BlockVisitor& visit_;
  mutable std::exception_ptr thrown_;
};

// Whether the file ends with the magic number of a plain table or a cuckoo
// table, neither of which has filter blocks.
bool IsAnotherFormat(const std::string& path, rocks::Env& env) {
  constexpr uint64_t kPlain = 0x8242229663bf9564;
  constexpr uint64_t kLegacyPlain = 0x4f3418eb7a8f13b8;
  constexpr uint64_t kCuckoo = 0x926789d0c5f17873;
  uint64_t size = 0;
  std::unique_ptr<rocks::RandomAccessFile> file;
  char scratch[sizeof(uint64_t)];
  rocks::Slice end;
  if (!env.GetFileSize(path, &size).ok() || size < sizeof(scratch) ||
      !env.NewRandomAccessFile(path, &file, {}).ok() ||
      !file->Read(size - sizeof(scratch), sizeof(scratch), &end, scratch)
           .ok()) {
    return false;
  }
  uint64_t magic = 0;
  std::memcpy(&magic, end.data(), end.size());
  return magic == kPlain || magic == kLegacyPlain || magic == kCuckoo;
}

}  // namespace

std::string PathOf(const rocks::LiveFileMetaData& file) {
  return file.directory + "/" + file.relative_filename;
}

// Of the DBOptions only the Env is passed on, so that reading leaves the
// database's statistics, LOG and caches untouched.
rocks::Options OptionsToRead(rocks::DB& db,
                             const rocks::ColumnFamilyOptions* family) {
  rocks::DBOptions database;
  database.env = db.GetEnv();
  if (family != nullptr) return {database, *family};
  // The default family's options are the best guess at how the files are
  // compressed. No key is looked up, so the comparator does not matter.
  rocks::Options guess(database, db.GetOptions());
  guess.comparator = rocks::BytewiseComparator();
  guess.prefix_extractor = nullptr;
  return guess;
}

rocks::Status VisitFilterBlocks(const std::string& path, rocks::Options options,
                                const BlockVisitor& visit,
                                rocks::TableProperties* properties) {
  const auto policy = std::make_shared<VisitingPolicy>(visit);
  rocks::BlockBasedTableOptions table;
  table.filter_policy = policy;
  // RocksDB reads the partitions on opening only if there is a block cache to
  // put them in. With a capacity of 0, this one keeps none of them.
  table.block_cache = rocks::NewLRUCache(0, /*num_shard_bits=*/0);
  options.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
  rocks::SstFileReader reader(options);
  rocks::Status status = reader.Open(path);
  policy->Rethrow();
  if (status.ok()) *properties = *reader.GetTableProperties();
  return status;
}

FileFilter ReadFileFilter(const std::string& path,
                          const rocks::Options& options) {
  FileFilter filter;
  std::string error;
  try {
    rocks::TableProperties properties;
    const rocks::Status status = VisitFilterBlocks(
        path, options, [&](std::string_view block) { filter.AddBlock(block); },
        &properties);
    if (status.ok()) {
      filter.keys = properties.num_filter_entries;
      filter.bytes = properties.filter_size;
      const std::string_view scan_filter = ScanFilterOf(properties);
      filter.scan = {properties.num_entries - properties.num_range_deletions,
                     scan_filter.size(), scan::IsIntact(scan_filter)};
      // Keys without blocks mean a third-party filter, or one so damaged that
      // RocksDB dropped it.
      if (filter.bytes_by_format.empty() && filter.keys == 0) filter.rate = 1;
      return filter;
    }
    error = status.ToString();
  } catch (const std::exception& thrown) {
    error = thrown.what();
  }
  FileFilter unread;
  if (!IsAnotherFormat(path, *options.env)) unread.error = error;
  return unread;
}

}  // namespace aleph::internal
