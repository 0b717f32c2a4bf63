#include "db_bench_ext/advice/survey.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <future>
#include <tuple>

#include "benchmarks/support/interrupt.h"
#include "core/bloom_model.h"
#include "db_bench_ext/base/fail.h"

namespace aleph::bench {
namespace {

// Returns why the file is left out, or "" if `read` succeeded.
template <typename Read>
std::string TryReading(const LiveFile& file, const Read& read) {
  try {
    read();
    return "";
  } catch (const std::runtime_error& error) {
    if (!std::filesystem::exists(file.path)) {
      return "a compaction removed it meanwhile. A checkpoint holds still";
    }
    return error.what();
  }
}

// Returns why each file could not be read, or "". It uses 16 threads, because a
// terabyte is some 16,000 files, and most of the time is spent waiting for I/O.
Strings ReadAllFacts(std::vector<SurveyedFile>& files) {
  constexpr size_t kThreads = 16;
  Strings failures(files.size());
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads(std::min(kThreads, files.size()));
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < files.size(); i = next++) {
        ThrowIfInterrupted();
        failures[i] = TryReading(files[i], [&] {
          static_cast<TableFacts&>(files[i]) = ReadFacts(files[i]);
        });
      }
    });
  }
  for (std::future<void>& thread : threads) thread.get();
  return failures;
}

// RocksDB ends a filter partition when either it or the index partition is
// full. With large values the index has an entry for every few keys, and fills
// first.
measure::Partitions PartitionsOf(const SurveyedFile& file,
                                 const FamilyOptions& options) {
  if (!options.partitioned.value_or(file.partitioned)) return {};
  const double limit = options.table.metadata_block_size;
  const double least_fill = 1 - options.table.block_size_deviation / 100.0;
  const size_t bytes = std::max(1.0, std::ceil(limit * least_fill));
  if (!options.cut_with_index || file.index_bytes == 0) return {bytes};

  // The index has an entry for each data block, and an index partition ends one
  // entry before it is full.
  const double blocks = file.data_blocks;
  const double entries = std::floor(limit * blocks / file.index_bytes - 0.5);
  double keys = std::max(entries, 1.0) * file.keys / blocks;
  // If the index partitions were nearly full, their number bounds the keys in
  // each more exactly.
  const double count = file.index_partitions;
  if (count > 1 && file.index_bytes > 0.9 * limit * (count - 1)) {
    keys = std::clamp(keys, file.keys / count, file.keys / (count - 1));
  }
  return {bytes, static_cast<size_t>(std::max(1.0, std::round(keys)))};
}

// Reads filter blocks up to an allowance of bytes. After that it reads only the
// first of each group of similar files, and copies the result to the others.
class FilterReader {
 public:
  explicit FilterReader(uint64_t allowance) : allowance_(allowance) {}

  // Returns whether the file's own filter was read.
  bool Fill(SurveyedFile& file) {
    FileFilter& filter = file.filter;
    // Files are similar if all of these agree. Sizes are compared in tenths of
    // a bit per key, and one tenth changes the rate by at most 7%.
    const Similarity similarity = {
        file.family.get(), file.level, file.policy, file.partitioned,
        std::lround(80 * filter.bytes / std::max(file.keys, 1.0))};
    const auto like = read_.find(similarity);
    if (filter.bytes > allowance_ && like != read_.end()) {
      FileFilter assumed = like->second;
      assumed.keys = filter.keys;
      assumed.bytes = filter.bytes;
      filter = assumed;
      return false;
    }
    allowance_ -= std::min(allowance_, filter.bytes);
    ReadFilterBlocks(file, filter);
    if (filter.error.empty()) read_[similarity] = filter;
    return true;
  }

 private:
  using Similarity = std::tuple<const Family*, int, std::string, bool, int64_t>;

  uint64_t allowance_;
  std::map<Similarity, FileFilter> read_;
};

// Sets each file's rate. A damaged or third-party filter gets the mean rate of
// the family's other files, or failing that Bloom's rate at its size.
void AssignRates(SurveyedFamily& family, Caveats& caveats) {
  double keys = 0;
  double matches = 0;
  for (const SurveyedFile& file : family.files) {
    if (std::isnan(file.filter.rate)) continue;
    keys += file.keys;
    matches += file.keys * file.filter.rate;
  }
  for (SurveyedFile& file : family.files) {
    if (file.filter.bytes == 0) continue;
    file.rate = file.filter.rate;
    if (!std::isnan(file.rate)) continue;
    const double bits =
        std::clamp(8 * file.filter.bytes / std::max(file.keys, 1.0),
                   internal::kLeastBloomBits, internal::kMostBloomBits);
    file.rate = keys != 0 ? matches / keys : internal::BloomRate(bits);
    if (!file.filter.error.empty()) {
      caveats.Add(family.name,
                  "the filter block is damaged, so its rate is a guess. A "
                  "compaction of the file writes a new one",
                  file.name);
    } else {
      caveats.Add(family.name,
                  "the rate of " + file.policy +
                      " is unknown here, and is taken from the family's other "
                      "filters or from Bloom's at that size",
                  file.name);
    }
  }
}

}  // namespace

Survey SurveyDatabase(const std::string& folder, const Strings& more_folders,
                      uint64_t filter_bytes) {
  const Database database = ReadDatabase(folder, more_folders);
  if (database.files.empty()) {
    Fail("the database in {} has no SST file yet. Flush it first.", folder);
  }
  std::vector<SurveyedFile> files;
  files.reserve(database.files.size());
  for (const LiveFile& file : database.files) files.push_back({file, {}});
  Strings failures = ReadAllFacts(files);

  const DatabaseOptions all_options(folder);
  FilterReader filters(filter_bytes);
  Survey survey;
  size_t i = 0;
  for (const auto& listed : database.families) {
    const auto options = all_options.Of(listed->name);
    SurveyedFamily family{*listed, options.value_or(FamilyOptions())};
    const auto caveat = [&](const std::string& text, const std::string& file) {
      survey.caveats.Add(family.name, text, file);
    };
    if (!options) caveat("not in an OPTIONS file, so defaults are assumed", "");
    for (; i < files.size() && files[i].family == listed; ++i) {
      ThrowIfInterrupted();
      SurveyedFile& file = files[i];
      file.keys_counted = file.filter.keys != 0;
      file.keys = file.keys_counted ? file.filter.keys : file.table_keys;
      file.partitions = PartitionsOf(file, family.options);
      if (failures[i].empty() && file.filter.bytes != 0) {
        failures[i] = TryReading(file, [&] {
          file.filter_read = filters.Fill(file);
          if (file.filter_read) return;
          caveat(
              "the filter was not read, and is taken to be like others of its "
              "size",
              file.name);
        });
      }
      if (failures[i].empty()) {
        family.files.push_back(file);
      } else {
        caveat("left out, as " + failures[i], file.name);
      }
    }
    AssignRates(family, survey.caveats);
    survey.families.push_back(std::move(family));
  }
  if (!Contains(failures, "")) {
    Fail("none of the files could be read. Of {}: {}.", files[0].path,
         failures[0]);
  }
  return survey;
}

}  // namespace aleph::bench
