#include "plugin/listener/old_files.h"

#include <algorithm>
#include <cmath>

#include "plugin/compat/optional_reader.h"
#include "plugin/inspect/filter_blocks.h"

namespace aleph::internal {
namespace {

// Neighbours in a level were written together, and so are alike. Even if their
// rates differ by 25%, this many of them give the mean to within 5%.
constexpr size_t kMostFilesRead = 25;

std::vector<Span> SpansOf(const rocks::LiveFileMetaData& file,
                          const FileFilter& filter, double size_ratio) {
  if (filter.keys == 0 || std::isnan(filter.rate)) return {};
  const auto keys = static_cast<double>(filter.keys);
  const FilterCost cost{filter.rate,
                        8 * static_cast<double>(filter.bytes) / keys,
                        keys / static_cast<double>(filter.blocks)};
  const auto [first, last] = std::minmax(file.smallestkey, file.largestkey);
  return {
      {{first, last}, keys * size_ratio, cost, file.level, file.file_number}};
}

}  // namespace

void DescribeOldFiles(rocks::DB& db, const ListedFiles& files,
                      KnownTree& tree) {
  if (!HasSstFileReader()) return;
  const rocks::Options options = OptionsToRead(db, nullptr);
  const size_t groups = std::min(files.size(), kMostFilesRead);
  for (size_t group = 0; group < groups; ++group) {
    const auto begin = files.begin() + group * files.size() / groups;
    const auto end = files.begin() + (group + 1) * files.size() / groups;
    // The largest file has the least overhead for each key.
    const rocks::LiveFileMetaData& read = **std::max_element(
        begin, end, [](auto* a, auto* b) { return a->size < b->size; });
    const FileFilter filter = ReadFileFilter(PathOf(read), options);
    if (!filter.error.empty()) continue;
    std::for_each(begin, end, [&](const rocks::LiveFileMetaData* file) {
      tree.Describe(file->file_number,
                    SpansOf(*file, filter, 1.0 * file->size / read.size));
    });
  }
}

}  // namespace aleph::internal
