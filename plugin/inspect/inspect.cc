// Implements aleph::Inspect(): reads the filter of each live SST file, and sums
// the results by column family, level and kind of filter.

#include "aleph/inspect.h"

#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <map>
#include <sstream>
#include <tuple>
#include <utility>

#include "aleph/rocksdb.h"
#include "plugin/compat/optional_reader.h"
#include "plugin/inspect/filter_blocks.h"

namespace aleph::internal {
namespace {

using OptionsByFamily = std::map<std::string, rocks::Options>;

struct InspectedFile {
  rocks::LiveFileMetaData metadata;
  FileFilter filter;
};

// The file's value of Inspection::Level::filter. If its partitions differ, the
// format with the most bytes gives the name.
const char* FilterName(const FileFilter& filter) {
  if (!filter.error.empty()) return "unreadable";
  const auto& sizes = filter.bytes_by_format;
  if (sizes.empty()) return std::isnan(filter.rate) ? "other" : "none";
  const auto largest = std::max_element(
      sizes.begin(), sizes.end(),
      [](const auto& a, const auto& b) { return a.second < b.second; });
  switch (largest->first) {
    case BlockFormat::kBloom:
      return "bloom";
    case BlockFormat::kRibbon:
      return "ribbon";
    case BlockFormat::kAlephQuotient:
      return "aleph-quotient";
    case BlockFormat::kAlephCompact:
      return "aleph-compact";
    case BlockFormat::kEmpty:
    case BlockFormat::kMatchAll:
      return filter.has_aleph_block ? "aleph" : "none";
    case BlockFormat::kUnknown:
      break;
  }
  return filter.has_aleph_block ? "aleph" : "other";
}

Inspection::Family DescribeFamily(const std::string& name,
                                  const rocks::Options& options) {
  const auto* table =
      options.table_factory->GetOptions<rocks::BlockBasedTableOptions>();
  const bool filtered = table != nullptr && table->filter_policy != nullptr;
  return {name, filtered ? table->filter_policy->Name() : "none",
          options.memtable_factory->Name(),
          GetMemTableStats(*options.memtable_factory)};
}

rocks::Options ReaderOptions(rocks::DB& db, const OptionsByFamily& families,
                             const std::string& family) {
  const auto known = families.find(family);
  return OptionsToRead(db, known != families.end() ? &known->second : nullptr);
}

// A compaction may delete a file between its listing and its reading. So after
// any failure the files are listed again, and only the new ones are read.
std::vector<InspectedFile> DescribeLiveFiles(rocks::DB& db,
                                             const OptionsByFamily& families) {
  std::map<std::string, FileFilter> filters;
  std::vector<InspectedFile> files;
  for (bool failed = true; std::exchange(failed, false);) {
    files.clear();
    std::vector<rocks::LiveFileMetaData> live;
    db.GetLiveFilesMetaData(&live);
    // Compactions delete the upper levels' files soonest, so read those first.
    std::stable_sort(
        live.begin(), live.end(),
        [](const auto& a, const auto& b) { return a.level < b.level; });
    for (const rocks::LiveFileMetaData& file : live) {
      const auto [known, is_new] = filters.try_emplace(PathOf(file));
      FileFilter& filter = known->second;
      if (is_new) {
        filter = ReadFileFilter(
            PathOf(file), ReaderOptions(db, families, file.column_family_name));
        failed = failed || !filter.error.empty();
      }
      files.push_back({file, filter});
    }
  }
  return files;
}

std::vector<Inspection::Level> SumByLevel(
    const std::vector<InspectedFile>& files) {
  struct Sum {
    Inspection::Level level;
    // A file's fraction of its level's lookups is assumed to equal its fraction
    // of the level's bytes, which RocksDB knows for every file.
    double weight = 0;
  };
  std::map<std::tuple<std::string, int, std::string>, Sum> sums;
  for (const auto& [file, filter] : files) {
    Sum& sum = sums[{file.column_family_name, file.level, FilterName(filter)}];
    const auto weight = static_cast<double>(file.size);
    sum.weight += weight;
    sum.level.files += 1;
    sum.level.matching_everything += filter.rate >= 1 ? 1 : 0;
    sum.level.keys += filter.keys;
    sum.level.bytes += filter.bytes;
    sum.level.rate += filter.rate * weight;
    if (filter.scan.bytes == 0) continue;
    Inspection::Level& scans =
        sums[{file.column_family_name, file.level, "scan"}].level;
    scans.files += 1;
    scans.matching_everything += filter.scan.intact ? 0 : 1;
    scans.keys += filter.scan.keys;
    scans.bytes += filter.scan.bytes;
  }
  std::vector<Inspection::Level> levels;
  for (auto& [key, sum] : sums) {
    std::tie(sum.level.family, sum.level.level, sum.level.filter) = key;
    sum.level.rate = sum.weight > 0 ? sum.level.rate / sum.weight : NAN;
    levels.push_back(sum.level);
  }
  return levels;
}

std::string TextOf(const Inspection& inspection,
                   const std::vector<InspectedFile>& files) {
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
  for (const auto& [file, filter] : files) {
    if (filter.error.empty()) continue;
    text << "cannot read " << PathOf(file) << ": " << filter.error << '\n';
  }
  return text.str();
}

}  // namespace
}  // namespace aleph::internal

ROCKSDB_NAMESPACE::Status aleph::Inspect(
    ROCKSDB_NAMESPACE::DB& db, Inspection* inspection,
    const std::vector<ROCKSDB_NAMESPACE::ColumnFamilyHandle*>& handles) try {
  namespace rocks = ROCKSDB_NAMESPACE;
  rocks::Status status = RegisterPlugin();
  if (!status.ok()) return status;
  if (!internal::HasSstFileReader()) {
    return rocks::Status::NotSupported(
        "this program's RocksDB was linked without SstFileReader");
  }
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
  const auto files = internal::DescribeLiveFiles(db, families);

  Inspection result;
  for (const auto& [name, options] : families) {
    result.families.push_back(internal::DescribeFamily(name, options));
  }
  result.levels = internal::SumByLevel(files);
  result.text = internal::TextOf(result, files);
  *inspection = std::move(result);
  return status;
} catch (const std::exception&) {
  return ROCKSDB_NAMESPACE::Status::MemoryLimit();
}
