// The options of `alephmemtable`.

#pragma once

#include <rocksdb/convenience.h>
#include <rocksdb/memtablerep.h>

#include <memory>
#include <optional>
#include <string>

#include "aleph/memtable.h"
#include "plugin/options/configured.h"

namespace aleph::internal {

// True for the hash-based memtables. If a column family has no prefix
// extractor, RocksDB replaces such a factory with the skip list. RocksDB cannot
// recognize one that is wrapped, so aleph must make that replacement itself.
bool NeedsPrefixExtractor(const rocks::MemTableRepFactory& factory);

// The `Settings` type of Configured, which describes Read(), Check() and
// Text(). See aleph::MemTableOptions for the meaning of each option.
struct MemTableSettings {
  static constexpr char kId[] = "alephmemtable";
  static constexpr OptionName kOptions[] = {
      {"rate"}, {"wrapped"}, {"whole_keys"}, {"prefixes"}};

  static MemTableSettings From(const MemTableOptions& options);
  // Replaces `wrapped` only if the option's text differs from `wrapped_text`.
  void Read(OptionReader& reader, const rocks::ConfigOptions& config);
  void Check(OptionReader& reader) const;
  OptionText Text() const;

  // Sets `wrapped` to the factory of `family`, unless that is null or RocksDB
  // would replace it with the skip list.
  void WrapFactoryOf(const rocks::ColumnFamilyOptions& family);

  double TargetRate() const { return rate.value_or(MemTableOptions().rate); }
  // Whether the user asked for filtered seeks, with prefixes=true or
  // whole_keys=false. They can change an iterator's results, so they are off by
  // default.
  bool FiltersSeeks() const { return prefixes.value_or(!whole_keys); }

  std::optional<double> rate;
  // Never null, even when the options are invalid.
  std::shared_ptr<rocks::MemTableRepFactory> wrapped =
      std::make_shared<rocks::SkipListFactory>();
  // The value of the `wrapped` option; empty if it is not set.
  std::string wrapped_text;
  bool whole_keys = true;
  std::optional<bool> prefixes;
};

}  // namespace aleph::internal
