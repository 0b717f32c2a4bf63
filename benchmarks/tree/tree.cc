#include "benchmarks/tree/tree.h"

#include <rocksdb/convenience.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/perf_level.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "aleph/rocksdb.h"
#include "core/hash.h"
#include "plugin/compat/opened.h"
#include "plugin/listener/listener.h"

namespace aleph::tree {
namespace {

constexpr uint64_t kFlushesPerOpen = 25;

void Require(const rocksdb::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

uint64_t Scramble(uint64_t number, uint64_t seed) {
  return XXH3_64bits_withSeed(&number, sizeof number, seed);
}

rocksdb::Options OptionsFor(const Recipe& recipe) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.compression = rocksdb::kNoCompression;
  options.max_file_opening_threads = 1;
  // A file and the first level hold about three flushes: 600,000 bytes for
  // 8,000 keys with values of 5 bytes.
  const uint64_t bytes = recipe.keys_per_flush * 3 * (20 + recipe.value_bytes);
  if (!recipe.default_sizes) {
    options.target_file_size_base = options.max_bytes_for_level_base = bytes;
    options.write_buffer_size =
        std::max<size_t>(options.write_buffer_size, 4 * bytes);
  }
  options.level_compaction_dynamic_level_bytes =
      recipe.shape != Shape::kStaticLevels;
  if (recipe.shape == Shape::kUniversal) {
    options.compaction_style = rocksdb::kCompactionStyleUniversal;
  } else if (recipe.shape == Shape::kFifo) {
    options.compaction_style = rocksdb::kCompactionStyleFIFO;
    // About 24 files.
    options.compaction_options_fifo.max_table_files_size = 8 * bytes;
  } else if (recipe.shape == Shape::kBulkLoad) {
    options.disable_auto_compactions = true;
  }
  rocksdb::BlockBasedTableOptions table;
  if (recipe.policy) table.filter_policy = recipe.policy();
  if (recipe.listener) options.listeners.push_back(internal::MakeListener());
  if (recipe.adjust) recipe.adjust(options, table);
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

}  // namespace

std::function<std::shared_ptr<const rocksdb::FilterPolicy>()> PolicyNamed(
    const std::string& text) {
  return [text] {
    Require(RegisterPlugin());
    rocksdb::ConfigOptions config;
    config.ignore_unsupported_options = false;
    std::shared_ptr<const rocksdb::FilterPolicy> policy;
    Require(rocksdb::FilterPolicy::CreateFromString(config, text, &policy));
    return policy;
  };
}

LevelCounts Counts::Total() const {
  Counts folded;
  for (const auto& [level, counts] : levels) folded += {0, 0, {{0, counts}}};
  return folded.levels[0];
}

double Counts::BitsPerKey() const {
  const LevelCounts total = Total();
  return total.keys == 0 ? 0 : 8 * total.filter_bytes / total.keys;
}

Counts& Counts::operator+=(const Counts& other) {
  moments += other.moments;
  lookups += other.lookups;
  for (const auto& [level, counts] : other.levels) {
    LevelCounts& sum = levels[level];
    sum.keys += counts.keys;
    sum.filter_bytes += counts.filter_bytes;
    sum.absent_wasted += counts.absent_wasted;
    sum.present_wasted += counts.present_wasted;
    sum.absent_asked += counts.absent_asked;
  }
  return *this;
}

Tree::Tree(std::string folder, Recipe recipe)
    : folder_(std::move(folder)), recipe_(std::move(recipe)) {
  Open();
}

void Tree::Open() {
  Close();
  options_ = OptionsFor(recipe_);
  std::vector<rocksdb::ColumnFamilyDescriptor> families(1);
  const bool is_default = recipe_.family == families[0].name;
  if (is_default) families[0].options = options_;
  if (has_family_) families.emplace_back(recipe_.family, options_);
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  Require(rocksdb::DB::Open(options_, folder_, families, &handles,
                            internal::Opened(db_).out()));
  for (auto* handle : handles) handles_.emplace_back(handle);
  if (!is_default && !has_family_) CreateFamily();
}

void Tree::Close() {
  handles_.clear();
  db_.reset();
}

void Tree::CreateFamily() {
  rocksdb::ColumnFamilyHandle* handle = nullptr;
  Require(db_->CreateColumnFamily(options_, recipe_.family, &handle));
  handles_.emplace_back(handle);
  has_family_ = true;
}

void Tree::CreateFamilyAgain() {
  Require(db_->DropColumnFamily(family()));
  handles_.pop_back();
  CreateFamily();
  written_ = 0;
}

Counts Tree::Fill(uint64_t writes) {
  Counts counts;
  const bool bulk = recipe_.shape == Shape::kBulkLoad;
  for (uint64_t left = std::max<uint64_t>(writes / recipe_.keys_per_flush, 1);
       left > 0; --left) {
    Flush();
    if (!bulk && left <= kCountedFlushes) counts += Count(recipe_.lookups);
  }
  if (!bulk) return counts;
  Require(db_->CompactRange({}, family(), nullptr, nullptr));
  return Count(kCountedFlushes * recipe_.lookups);
}

void Tree::Flush() {
  if (recipe_.shape == Shape::kReopened && flushes_ != 0 &&
      flushes_ % kFlushesPerOpen == 0) {
    Open();
  }
  const std::string value(recipe_.value_bytes, 'v');
  std::vector<std::pair<std::string, bool>> writes;  // True deletes the key.
  for (uint64_t i = 0; i < recipe_.keys_per_flush; ++i) {
    const double draw =
        static_cast<double>(Scramble(i, flushes_) % 1000) / 1000;
    const bool to_earlier_key =
        written_ != 0 && draw < recipe_.deletes + recipe_.overwrites;
    const uint64_t index =
        to_earlier_key ? Scramble(i, ~flushes_) % written_ : written_++;
    writes.emplace_back(Present(index),
                        to_earlier_key && draw < recipe_.deletes);
  }
  // The memtable takes keys in order several times as fast.
  std::sort(writes.begin(), writes.end());
  rocksdb::WriteBatch batch;
  for (const auto& [key, deletes] : writes) {
    Require(deletes ? batch.Delete(family(), key)
                    : batch.Put(family(), key, value));
  }
  rocksdb::WriteOptions write;
  write.disableWAL = true;
  Require(db_->Write(write, &batch));
  Require(db_->Flush({}, family()));
  if (recipe_.wait_for_compactions) WaitForCompactions();
  ++flushes_;
  if (recipe_.flushed) recipe_.flushed();
}

Counts Tree::Count(int lookups) {
  Counts counts = LookUp(lookups);
  rocksdb::TablePropertiesCollection tables;
  Require(db_->GetPropertiesOfAllTables(family(), &tables));
  std::vector<rocksdb::LiveFileMetaData> files;
  db_->GetLiveFilesMetaData(&files);
  for (const auto& file : files) {
    if (file.column_family_name != recipe_.family) continue;
    const auto& table = *tables.at(file.db_path + file.name);
    counts.levels[file.level].keys +=
        static_cast<double>(table.num_filter_entries);
    counts.levels[file.level].filter_bytes +=
        static_cast<double>(table.filter_size);
  }
  return counts;
}

Counts Tree::LookUp(int lookups) {
  Counts counts{1, static_cast<double>(lookups), {}};
  const rocksdb::PerfLevel before = rocksdb::GetPerfLevel();
  rocksdb::SetPerfLevel(rocksdb::kEnableCount);
  rocksdb::PerfContext& perf = *rocksdb::get_perf_context();
  for (const bool present : {false, true}) {
    perf.ClearPerLevelPerfContext();
    perf.EnablePerLevelPerfContext();
    std::string value;
    for (int i = 0; i < lookups; ++i) {
      const uint64_t index = RandomBelow(written_);
      const std::string key = present ? Present(index) : Absent(index);
      const rocksdb::Status status = db_->Get({}, family(), key, &value);
      if (!status.IsNotFound()) Require(status);
      const bool keeps_every_key =
          recipe_.deletes == 0 && recipe_.shape != Shape::kFifo;
      if (present ? keeps_every_key && !status.ok() : status.ok()) {
        throw std::runtime_error("the database gave a wrong answer");
      }
    }
    for (const auto& [level, seen] : *perf.level_to_perf_context) {
      LevelCounts& sum = counts.levels[static_cast<int>(level)];
      (present ? sum.present_wasted : sum.absent_wasted) +=
          static_cast<double>(seen.bloom_filter_full_positive -
                              seen.bloom_filter_full_true_positive);
      if (present) continue;
      sum.absent_asked += static_cast<double>(seen.bloom_filter_full_positive +
                                              seen.bloom_filter_useful);
    }
  }
  perf.ClearPerLevelPerfContext();
  rocksdb::SetPerfLevel(before);
  return counts;
}

std::string Tree::KeyOf(uint64_t number) const {
  const uint64_t index = number / 2;
  if (recipe_.key) return recipe_.key(index);
  uint64_t place = Scramble(index, recipe_.seed);
  if (recipe_.place) place = recipe_.place(index, place);
  if (recipe_.shape == Shape::kInOrder) place = index;
  const uint32_t tail = __builtin_bswap32(
      static_cast<uint32_t>(Scramble(index, ~recipe_.seed) << 1 | number % 2));
  std::string key(kKeyBytes, '\0');
  internal::Put(key.data(), __builtin_bswap64(place));
  internal::Put(key.data() + sizeof place, tail);
  return key;
}

uint64_t Tree::RandomBelow(uint64_t bound) {
  return Scramble(random_count_++, recipe_.seed + 1) % bound;
}

void Tree::WaitForCompactions() {
  if (recipe_.shape == Shape::kBulkLoad) return;
  const auto property = [this](const std::string& name) {
    uint64_t value = 0;
    db_->GetIntProperty(family(), name, &value);
    return value;
  };
  const auto version = [&] {
    return property(rocksdb::DB::Properties::kCurrentSuperVersionNumber);
  };
  // Pausing waits for the compactions that are scheduled, and continuing
  // schedules the next ones. None is left once a round changes no file.
  for (uint64_t before = 0; before != version();) {
    before = version();
    Require(db_->PauseBackgroundWork());
    Require(db_->ContinueBackgroundWork());
    Require(db_->PauseBackgroundWork());
    Require(db_->ContinueBackgroundWork());
  }
}

}  // namespace aleph::tree
