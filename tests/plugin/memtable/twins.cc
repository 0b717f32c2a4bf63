#include "tests/plugin/memtable/twins.h"

#include <rocksdb/slice_transform.h>

#include <vector>

namespace aleph::test {
namespace {

rocks::Options TwinOptions(const std::string& options, bool filtered) {
  rocks::Options parsed = OptionsFrom(
      "merge_operator=stringappend;max_write_buffer_number=20;"
      "max_sequential_skip_in_iterations=2;" +
          options,
      "", "nullptr");
  if (!filtered) {
    parsed.memtable_factory = std::make_shared<rocks::SkipListFactory>();
  }
  return parsed;
}

// The iterator's key and value, or nothing once it has left the key prefix.
std::optional<std::string> Shown(const Twins::Iterators& iterators,
                                 const rocks::Iterator& it) {
  Require(it.status());
  if (!it.Valid()) return std::nullopt;
  if (iterators.prefix &&
      !(iterators.extractor->InDomain(it.key()) &&
        iterators.extractor->Transform(it.key()) == *iterators.prefix)) {
    return std::nullopt;
  }
  return it.key().ToString() + "=" + it.value().ToString();
}

}  // namespace

Twins::Twins(const std::string& options, uint32_t seed)
    : short_keys_(seed % 2 != 0),
      fixed_(options.find("prefix_extractor=fixed") != std::string::npos),
      random_(seed),
      filtered_(TwinOptions(options, true)),
      plain_(TwinOptions(options, false)) {
  for (Database* db : both_) Require((*db)->PauseBackgroundWork());
}

std::string Twins::RandomKey(bool for_writing) {
  const bool cut = (short_keys_ || !for_writing) && Below(5) == 0;
  std::string key(cut ? 1 + Below(3) : 4 + Below(2), ' ');
  for (size_t i = 0; i < key.size(); ++i) {
    // Reads go before, between and after the letters that are written.
    key[i] = for_writing || Below(5) != 0 ? "bdf"[Below(3)] : "aceg"[Below(4)];
  }
  return key;
}

void Twins::Write(int count) {
  rocks::WriteBatch batch;
  for (int i = 0; i < count; ++i) {
    const std::string key = RandomKey(true);
    const std::string value = std::to_string(Below(1000));
    const uint32_t dice = Below(100);
    if (dice < 4) {
      std::string other = key.substr(0, Below(3)) + RandomKey(false);
      if (filtered_.options().comparator->Compare(key, other) < 0) {
        Require(batch.DeleteRange(key, other));
      }
    } else {
      Require(dice < 25   ? batch.Delete(key)
              : dice < 55 ? batch.Merge(key, value)
                          : batch.Put(key, value));
    }
  }
  for (Database* db : both_) Require((*db)->Write({}, &batch));
}

void Twins::SwitchMemTable() {
  rocks::FlushOptions switch_only;
  switch_only.wait = false;
  for (Database* db : both_) Require((*db)->Flush(switch_only));
}

void Twins::Flush() {
  for (Database* db : both_) {
    Require((*db)->ContinueBackgroundWork());
    db->Flush();
    Require((*db)->PauseBackgroundWork());
  }
}

void Twins::Compact() {
  for (Database* db : both_) {
    std::vector<rocks::LiveFileMetaData> files;
    (*db)->GetLiveFilesMetaData(&files);
    std::vector<std::string> names;
    names.reserve(files.size());
    for (const auto& file : files) names.push_back(file.name);
    if (!names.empty()) Require((*db)->CompactFiles({}, names, 1));
  }
}

void Twins::SetExtractor(const std::string& name) {
  for (Database* db : both_) {
    Require((*db)->SetOptions({{"prefix_extractor", name}}));
  }
}

Twins::Iterators Twins::NewIterators(const rocks::ReadOptions& options) {
  Iterators iterators;
  iterators.options = options;
  if (options.prefix_same_as_start ||
      !(options.total_order_seek || options.auto_prefix_mode)) {
    iterators.extractor = plain_->GetOptions().prefix_extractor;
  }
  for (size_t i = 0; i < both_.size(); ++i) {
    iterators.each[i].reset((*both_[i])->NewIterator(options));
  }
  return iterators;
}

std::string Twins::Move(Iterators& iterators, bool forward_only) {
  const auto on_each = [&](auto move, const auto&... target) {
    for (const auto& it : iterators.each) (*it.*move)(target...);
  };
  const bool backward = !forward_only && Below(3) == 0;
  if (iterators.can_step && Below(5) != 0) {
    on_each(backward ? &rocks::Iterator::Prev : &rocks::Iterator::Next);
    return backward ? "Prev" : "Next";
  }

  // With prefix_same_as_start, older releases pass any key to the extractor.
  const auto& extractor = iterators.extractor;
  const bool in_domain_only =
      forward_only || iterators.options.prefix_same_as_start;
  iterators.prefix.reset();
  // RocksDB turns a seek to before the lower bound into a seek to the bound.
  const rocks::Slice* lower = iterators.options.iterate_lower_bound;
  const auto set_prefix = [&](rocks::Slice target) {
    if (!backward && lower != nullptr && target.compare(*lower) < 0) {
      target = *lower;
    }
    if (extractor && extractor->InDomain(target) && !target.empty()) {
      iterators.prefix = extractor->Transform(target).ToString();
    }
  };
  if (!in_domain_only && Below(10) == 0) {
    set_prefix("");
    on_each(backward ? &rocks::Iterator::SeekToLast
                     : &rocks::Iterator::SeekToFirst);
    return backward ? "SeekToLast" : "SeekToFirst";
  }
  std::string target = RandomKey(false);
  while (extractor && in_domain_only && !extractor->InDomain(target)) {
    target = RandomKey(false);
  }
  set_prefix(target);
  on_each(backward ? &rocks::Iterator::SeekForPrev : &rocks::Iterator::Seek,
          rocks::Slice(target));
  return (backward ? "SeekForPrev " : "Seek ") + target;
}

void Twins::Compare(Iterators& iterators, int moves, bool forward_only) {
  std::string history;
  for (int i = 0; i < moves; ++i) {
    history += Move(iterators, forward_only) + "; ";
    const auto expected = Shown(iterators, *iterators.each[1]);
    ASSERT_EQ(Shown(iterators, *iterators.each[0]), expected) << history;
    iterators.can_step = expected.has_value();
  }
}

void Twins::CompareLookups(int count) {
  for (int i = 0; i < count; ++i) {
    const std::string key = RandomKey(false);
    ASSERT_EQ(Get(*filtered_, key), Get(*plain_, key)) << key;
  }
}

}  // namespace aleph::test
