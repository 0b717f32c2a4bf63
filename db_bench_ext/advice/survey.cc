#include "db_bench_ext/advice/survey.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <future>
#include <tuple>

#include "aleph/rocksdb.h"
#include "benchmarks/support/interrupt.h"
#include "core/bloom_model.h"
#include "db_bench_ext/base/fail.h"

namespace aleph::bench {
namespace {

constexpr const char* kRemoved =
    "a compaction removed it meanwhile. A checkpoint holds still";

// Returns why the file is left out, or "" if `read` succeeded.
template <typename Read>
std::string TryReading(const LiveFile& file, const Read& read) {
  try {
    read();
    return "";
  } catch (const std::runtime_error& error) {
    return std::filesystem::exists(file.path) ? error.what() : kRemoved;
  }
}

struct Reading {
  TableFacts facts;
  std::string failure;
};
using Readings = std::map<std::string, Reading>;  // By path.

// Adds the files that `readings` lacks. It uses 16 threads, because a terabyte
// is some 16,000 files, and most of the time is spent waiting for I/O.
void ReadNewFiles(const std::vector<LiveFile>& files, bool with_filters,
                  Readings& readings) {
  constexpr size_t kThreads = 16;
  std::vector<std::pair<const LiveFile*, Reading*>> jobs;
  for (const LiveFile& file : files) {
    const auto [place, is_new] = readings.try_emplace(file.path);
    if (is_new) jobs.emplace_back(&file, &place->second);
  }
  const auto read = [&](const LiveFile& file, Reading& reading) {
    reading.failure = TryReading(file, [&] {
      reading.facts = ReadFacts(file);
      FileFilter& filter = reading.facts.filter;
      if (with_filters && filter.bytes != 0) ReadFilterBlocks(file, filter);
    });
  };
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads(std::min(kThreads, jobs.size()));
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < jobs.size(); i = next++) {
        ThrowIfInterrupted();
        read(*jobs[i].first, *jobs[i].second);
      }
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

// If a compaction removes a file before it has been read, lists the files again
// and reads the new ones.
Database ReadWholeDatabase(const std::string& folder,
                           const Strings& more_folders, bool with_filters,
                           Readings& readings) {
  for (int listings = 1;; ++listings) {
    Database database = ReadDatabase(folder, more_folders);
    ReadNewFiles(database.files, with_filters, readings);
    const auto removed = [&](const LiveFile& file) {
      return readings[file.path].failure == kRemoved;
    };
    if (listings == kMostListings || absl::c_none_of(database.files, removed)) {
      return database;
    }
  }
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

// Sets each file's rate. A filter that is damaged, matches everything or is a
// third party's gets the mean rate of the family's other files, or failing that
// the rate of the policy's setting, or Bloom's rate at its size.
void AssignRates(SurveyedFamily& family, Caveats& caveats) {
  const auto shows_rate = [](const SurveyedFile& file) {
    return !std::isnan(file.filter.rate) && !file.MatchesEverything();
  };
  double keys = 0;
  double matches = 0;
  for (const SurveyedFile& file : family.files) {
    if (!shows_rate(file)) continue;
    keys += file.keys;
    matches += file.keys * file.filter.rate;
  }
  for (SurveyedFile& file : family.files) {
    if (file.filter.bytes == 0) continue;
    file.rate = file.filter.rate;
    if (shows_rate(file)) continue;
    double bits = 8 * file.filter.bytes / std::max(file.keys, 1.0);
    if (!file.third_party) {
      bits = family.options.policy.bloom_bits.value_or(
          file.MatchesEverything() ? FilterPolicyOptions().bits_per_key : bits);
    }
    bits =
        std::clamp(bits, internal::kLeastBloomBits, internal::kMostBloomBits);
    file.rate = keys != 0 ? matches / keys : internal::BloomRate(bits);
    if (file.third_party && file.filter.error.empty()) {
      caveats.Add(family.name,
                  "the rate of " + file.policy +
                      " is unknown here, and is taken from the family's other "
                      "filters or from Bloom's at that size",
                  file.name);
    }
  }
}

}  // namespace

bool SurveyedFile::MatchesEverything() const {
  // No setting asks for a rate above 0.9.
  return filter.rate > 0.95 ||
         filter.bytes_by_format.count(internal::BlockFormat::kMatchAll) != 0;
}

Survey SurveyDatabase(const std::string& folder, const Strings& more_folders,
                      uint64_t filter_bytes) {
  const bool every_filter = filter_bytes == kEveryFilter;
  Readings readings;
  Database database =
      ReadWholeDatabase(folder, more_folders, every_filter, readings);
  const DatabaseOptions all_options(folder);
  FilterReader filters(filter_bytes);
  Survey survey;
  auto live = database.files.begin();
  for (const auto& listed : database.families) {
    const auto options = all_options.Of(listed->name);
    SurveyedFamily family{*listed, options.value_or(FamilyOptions()),
                          options.has_value()};
    const auto caveat = [&](const std::string& text, const std::string& file) {
      survey.caveats.Add(family.name, text, file);
    };
    if (!options) caveat("not in an OPTIONS file, so defaults are assumed", "");
    for (; live != database.files.end() && live->family == listed; ++live) {
      ThrowIfInterrupted();
      Reading& reading = readings[live->path];
      SurveyedFile file{std::move(*live), std::move(reading.facts)};
      file.keys_counted = file.filter.keys != 0;
      file.keys = file.keys_counted ? file.filter.keys : file.table_keys;
      file.partitions = PartitionsOf(file, family.options);
      if (!every_filter && reading.failure.empty() && file.filter.bytes != 0) {
        reading.failure = TryReading(file, [&] {
          file.filter_read = filters.Fill(file);
          if (file.filter_read) return;
          caveat(
              "the filter was not read, and is taken to be like others of its "
              "size",
              file.name);
        });
      }
      if (reading.failure.empty()) {
        family.files.push_back(std::move(file));
      } else {
        caveat("left out, as " + reading.failure, file.name);
        family.unread.emplace_back(file.name, reading.failure);
      }
    }
    if (!options && !family.files.empty()) {
      family.options.whole_keys = family.files[0].whole_keys;
      family.options.has_extractor = !family.files[0].prefix_extractor.empty();
    }
    AssignRates(family, survey.caveats);
    survey.families.push_back(std::move(family));
  }
  return survey;
}

}  // namespace aleph::bench
