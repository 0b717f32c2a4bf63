#include "tests/plugin/support/model.h"

#include <array>

namespace aleph::test {

rocks::ColumnFamilyHandle* Model::FamilyIn(rocks::DB& db) const {
  return family_ != nullptr ? family_ : db.DefaultColumnFamily();
}

std::optional<std::string> Model::Expected(const std::string& key) const {
  const auto found = map_.find(key);
  if (found == map_.end()) return std::nullopt;
  return found->second;
}

void Model::Write(rocks::DB& db, int count,
                  const rocks::WriteOptions& options) {
  auto* family = FamilyIn(db);
  const rocks::Options family_options = db.GetOptions(family);
  // Older RocksDB releases corrupt their skip list when a range deletion is
  // inserted with a hint, and no release allows range deletions with
  // inplace_update_support.
  const bool delete_ranges =
      family_options.memtable_insert_with_hint_prefix_extractor == nullptr &&
      !family_options.inplace_update_support;
  for (int i = 0; i < count; ++i) {
    const auto group = static_cast<int>(random_() % (kKeys / 20));
    const int number = 20 * group + 2 * static_cast<int>(random_() % 5);
    const std::string key = Key(number);
    const std::string value = std::to_string(random_());
    const auto percentile = random_() % 100;
    if (percentile < 15) {
      Require(db.Delete(options, family, key));
      map_.erase(key);
    } else if (percentile < 16 && delete_ranges) {
      const std::string end = Key(number + 25);
      Require(db.DeleteRange(options, family, key, end));
      map_.erase(map_.lower_bound(key), map_.lower_bound(end));
    } else if (percentile < 50 && family_options.merge_operator != nullptr) {
      Require(db.Merge(options, family, key, value));
      const auto old = Expected(key);
      map_[key] = old ? *old + "," + value : value;
    } else {
      Require(db.Put(options, family, key, value));
      map_[key] = value;
    }
  }
}

uint64_t Model::Check(rocks::DB& db, const rocks::ReadOptions& options) const {
  return SstRejections([&] {
    for (int i = 0; i < kKeys; ++i) {
      ASSERT_EQ(Get(db, Key(i), options, family_), Expected(Key(i))) << i;
    }
    CheckMultiGet(db, options);

    rocks::ReadOptions scan = options;
    scan.total_order_seek = true;
    CheckRange(db, scan, "");
    if (db.GetOptions(FamilyIn(db)).prefix_extractor == nullptr) return;
    rocks::ReadOptions by_prefix = options;
    by_prefix.prefix_same_as_start = true;
    for (int i = 0; i < kKeys; i += 10) {
      CheckRange(db, by_prefix, Key(i).substr(0, kPrefixBytes));
    }
  });
}

void Model::CheckMultiGet(rocks::DB& db,
                          const rocks::ReadOptions& options) const {
  // More than the 32 keys that RocksDB looks up at once. The keys are not
  // sorted.
  constexpr int kBatch = 50;
  for (int first = 0; first < kKeys; first += kBatch) {
    std::array<std::string, kBatch> keys;
    std::array<rocks::Slice, kBatch> slices;
    std::array<rocks::PinnableSlice, kBatch> values;
    std::array<rocks::Status, kBatch> statuses;
    for (int i = 0; i < kBatch; ++i) {
      keys[i] = Key(first + i * 7 % kBatch);
      slices[i] = keys[i];
    }
    db.MultiGet(options, FamilyIn(db), kBatch, slices.data(), values.data(),
                statuses.data());
    for (int i = 0; i < kBatch; ++i) {
      std::optional<std::string> value;
      if (!statuses[i].IsNotFound()) {
        Require(statuses[i]);
        value = values[i].ToString();
      }
      ASSERT_EQ(value, Expected(keys[i])) << keys[i];
    }
  }
}

void Model::CheckRange(rocks::DB& db, const rocks::ReadOptions& options,
                       const std::string& prefix) const {
  const std::unique_ptr<rocks::Iterator> it(
      db.NewIterator(options, FamilyIn(db)));
  if (prefix.empty()) {
    it->SeekToFirst();
  } else {
    it->Seek(prefix);
  }
  std::map<std::string, std::string> found;
  for (; it->Valid() && it->key().starts_with(prefix); it->Next()) {
    found[it->key().ToString()] = it->value().ToString();
  }
  Require(it->status());
  const std::map<std::string, std::string> expected(
      map_.lower_bound(prefix), map_.lower_bound(prefix + "~"));
  ASSERT_TRUE(found == expected) << "prefix " << prefix;
}

}  // namespace aleph::test
