// aleph::Inspect().

#include "aleph/inspect.h"

#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <algorithm>
#include <exception>
#include <map>
#include <sstream>
#include <tuple>

#include "plugin/inspect/file_filter.h"

namespace aleph::internal {
namespace {

using OptionsByFamily = std::map<std::string, rocks::Options>;

struct InspectedFile {
  rocks::LiveFileMetaData metadata;
  FileFilter filter;
};

Inspection::Family DescribeFamily(const std::string& name,
                                  const rocks::Options& options) {
  const auto* table =
      options.table_factory->GetOptions<rocks::BlockBasedTableOptions>();
  const bool filtered = table != nullptr && table->filter_policy != nullptr;
  return {name, filtered ? table->filter_policy->Name() : "none",
          options.memtable_factory->Name(),
          GetMemTableStats(*options.memtable_factory)};
}

// A compaction may delete a file between its listing and its reading. The files
// are then listed again, and only the new ones are read.
rocks::Status DescribeLiveFiles(rocks::DB& db, const OptionsByFamily& families,
                                std::vector<InspectedFile>* files) {
  std::map<std::string, FileFilter> filters;
  std::map<std::string, rocks::Status> failures;
  rocks::Options options;
  options.env = db.GetEnv();
  std::vector<rocks::LiveFileMetaData> live;
  do {
    files->clear();
    live.clear();
    db.GetLiveFilesMetaData(&live);
    // The upper levels' files are the first to go.
    std::stable_sort(
        live.begin(), live.end(),
        [](const auto& a, const auto& b) { return a.level < b.level; });
    for (const rocks::LiveFileMetaData& file : live) {
      const std::string path = file.directory + "/" + file.relative_filename;
      if (failures.count(path) != 0) return failures[path];
      if (filters.count(path) == 0) {
        // No key is looked up, so any order serves where the family's is
        // unknown.
        const auto family = families.find(file.column_family_name);
        options.comparator = family != families.end()
                                 ? family->second.comparator
                                 : rocks::BytewiseComparator();
        const rocks::Status status =
            DescribeFilter(path, options, &filters[path]);
        if (!status.ok()) {
          failures[path] =
              rocks::Status::IOError("cannot read " + path, status.ToString());
          continue;
        }
      }
      files->push_back({file, filters[path]});
    }
  } while (files->size() != live.size());
  return rocks::Status::OK();
}

std::vector<Inspection::Level> SumByLevel(
    const std::vector<InspectedFile>& files) {
  struct Sum {
    Inspection::Level level;
    // A file's share of its level's lookups is taken to be its share of the
    // bytes, which RocksDB knows of every file.
    double weight = 0;
  };
  std::map<std::tuple<std::string, int, std::string>, Sum> sums;
  for (const auto& [file, filter] : files) {
    Sum& sum = sums[{file.column_family_name, file.level, filter.kind}];
    const auto weight = static_cast<double>(file.size);
    sum.weight += weight;
    sum.level.files += 1;
    sum.level.matching_everything += filter.rate >= 1 ? 1 : 0;
    sum.level.keys += filter.keys;
    sum.level.bytes += filter.bytes;
    sum.level.rate += filter.rate * weight;
  }
  std::vector<Inspection::Level> levels;
  for (auto& [key, sum] : sums) {
    std::tie(sum.level.family, sum.level.level, sum.level.filter) = key;
    sum.level.rate /= sum.weight;
    levels.push_back(sum.level);
  }
  return levels;
}

std::string TextOf(const Inspection& inspection) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(3);
  for (const Inspection::Family& family : inspection.families) {
    text << "column_family=" << family.name
         << " filter_policy=" << family.filter_policy
         << " memtable_factory=" << family.memtable_factory;
    if (const auto& counts = family.memtable) {
      text << " lookups=" << counts->lookups
           << " skipped=" << counts->lookups_skipped
           << " entries=" << counts->entries
           << " expansions=" << counts->expansions << " bytes=" << counts->bytes
           << " seeks=" << counts->seeks
           << " seeks_skipped=" << counts->seeks_skipped;
    }
    text << '\n';
  }
  for (const Inspection::Level& level : inspection.levels) {
    text << "column_family=" << level.family << " level=" << level.level
         << " filter=" << level.filter << " files=" << level.files
         << " matching_everything=" << level.matching_everything
         << " keys=" << level.keys << " bytes=" << level.bytes
         << " rate=" << level.rate << '\n';
  }
  return text.str();
}

}  // namespace
}  // namespace aleph::internal

ROCKSDB_NAMESPACE::Status aleph::Inspect(
    ROCKSDB_NAMESPACE::DB& db, Inspection* inspection,
    const std::vector<ROCKSDB_NAMESPACE::ColumnFamilyHandle*>& handles) try {
  namespace rocks = ROCKSDB_NAMESPACE;
  rocks::Status status = internal::CheckRocksDbVersion();
  if (!status.ok()) return status;
  if (inspection == nullptr ||
      std::count(handles.begin(), handles.end(), nullptr) != 0) {
    return rocks::Status::InvalidArgument(
        "aleph::Inspect() was given a null result or handle");
  }
  internal::OptionsByFamily families = {
      {rocks::kDefaultColumnFamilyName, db.GetOptions()}};
  for (rocks::ColumnFamilyHandle* handle : handles) {
    families.emplace(handle->GetName(), db.GetOptions(handle));
  }
  std::vector<internal::InspectedFile> files;
  status = internal::DescribeLiveFiles(db, families, &files);
  if (!status.ok()) return status;

  Inspection result;
  for (const auto& [name, options] : families) {
    result.families.push_back(internal::DescribeFamily(name, options));
  }
  result.levels = internal::SumByLevel(files);
  result.text = internal::TextOf(result);
  *inspection = std::move(result);
  return status;
} catch (const std::exception&) {
  return ROCKSDB_NAMESPACE::Status::MemoryLimit();
}
