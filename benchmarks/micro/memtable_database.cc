#include "benchmarks/micro/memtable_database.h"

#include <rocksdb/env.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/slice_transform.h>

#include <array>
#include <cstdint>
#include <stdexcept>

#include "aleph/memtable.h"
#include "benchmarks/micro/cases.h"
#include "core/hash.h"
#include "plugin/compat/opened.h"

namespace aleph::micro {
namespace {

void RequireOk(const rocksdb::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

// The key prefix of an absent key is absent too, and sorts among the present
// ones.
class VersionedKey {
 public:
  // A stride that is coprime to kEntries visits each entry once. Writes and
  // reads have different strides, so that entries written next to each other in
  // memory are not read one after another.
  static constexpr size_t kWriteStride = 618'033;
  static constexpr size_t kReadStride = 414'213;

  VersionedKey(bool present, size_t number) {
    number %= MemTableDatabase::kEntries;
    const uint64_t id = present ? number / 4 : ~number;
    words_ = {internal::Hash({reinterpret_cast<const char*>(&id), sizeof id}),
              number % 4};
  }

  rocksdb::Slice Whole() const { return {Bytes(), 16}; }
  rocksdb::Slice Prefix() const { return {Bytes(), 8}; }

 private:
  const char* Bytes() const {
    return reinterpret_cast<const char*>(words_.data());
  }

  std::array<uint64_t, 2> words_{};
};

}  // namespace

MemTableDatabase::MemTableDatabase(const std::string& memtable)
    : memtable_(memtable), env_(rocksdb::NewMemEnv(rocksdb::Env::Default())) {
  rocksdb::Options options;
  options.env = env_.get();
  options.create_if_missing = true;
  options.avoid_flush_during_shutdown = true;
  options.write_buffer_size = 256 << 20;
  options.prefix_extractor.reset(rocksdb::NewFixedPrefixTransform(8));
  if (memtable == "aleph") {
    MemTableOptions with_seeks;
    with_seeks.prefixes = true;
    options.memtable_factory = NewMemTableFactory(with_seeks);
  }
  if (memtable == "bloom") {
    // The best size is 2 bytes for each key and key prefix. Choosing it
    // requires knowing their number in advance.
    options.memtable_whole_key_filtering = true;
    options.memtable_prefix_bloom_size_ratio =
        Ratio(2 * (kEntries + kPrefixes), options.write_buffer_size);
  }
  RequireOk(
      rocksdb::DB::Open(options, "/memtable", internal::Opened(db_).out()));
}

MemTableDatabase::~MemTableDatabase() = default;

void MemTableDatabase::Put(size_t begin, size_t end) const {
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  for (size_t i = begin; i < end; ++i) {
    const VersionedKey key(true, i * VersionedKey::kWriteStride);
    RequireOk(db_->Put(options, key.Whole(), key.Prefix()));
  }
}

void MemTableDatabase::Get(bool present, size_t begin, size_t end) const {
  const rocksdb::ReadOptions options;
  rocksdb::PinnableSlice value;
  size_t found = 0;
  for (size_t i = begin; i < end; ++i) {
    const VersionedKey key(present, i * VersionedKey::kReadStride);
    value.Reset();
    if (db_->Get(options, db_->DefaultColumnFamily(), key.Whole(), &value)
            .ok()) {
      ++found;
    }
  }
  RequireNoneLost(present ? end - begin - found : 0, memtable_);
}

void MemTableDatabase::Seek(Seeks seeks, size_t begin, size_t end) const {
  rocksdb::ReadOptions options;
  options.prefix_same_as_start = true;
  std::unique_ptr<rocksdb::Iterator> it;
  size_t found = 0;
  for (size_t i = begin; i < end; ++i) {
    if (it == nullptr) it.reset(db_->NewIterator(options));
    const VersionedKey key(seeks.present, i * VersionedKey::kReadStride);
    seeks.backward ? it->SeekForPrev(key.Whole()) : it->Seek(key.Whole());
    if (it->Valid()) ++found;
    if (!seeks.reuse) it.reset();
  }
  RequireNoneLost(seeks.present ? end - begin - found : 0, memtable_);
}

void MemTableDatabase::RequireFilter() const {
  constexpr size_t kReads = 1000;
  const rocksdb::PerfLevel level = rocksdb::GetPerfLevel();
  rocksdb::SetPerfLevel(rocksdb::PerfLevel::kEnableCount);
  rocksdb::get_perf_context()->Reset();
  Get(false, 0, kReads);
  Seek({false, false, true}, 0, kReads);
  rocksdb::SetPerfLevel(level);
  const double ruled_out =
      Ratio(rocksdb::get_perf_context()->bloom_memtable_miss_count, 2 * kReads);
  if (memtable_ == "skiplist" ? ruled_out != 0 : ruled_out < 0.98) {
    throw std::runtime_error(memtable_ + " does not have the filter it should");
  }
}

}  // namespace aleph::micro
