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

// RocksDB swaps such a factory for the skip list when a family has no prefix
// extractor, but cannot see it behind a wrapper.
bool NeedsPrefixes(const rocks::MemTableRepFactory& factory);

struct MemTableSettings {
  static constexpr char kId[] = "alephmemtable";
  static constexpr OptionName kOptions[] = {
      {"rate"}, {"wrapped"}, {"whole_keys"}, {"prefixes"}};

  static MemTableSettings From(const MemTableOptions& options);
  // Keeps `wrapped` for as long as the option's text is `wrapped_text`.
  void Read(OptionReader& reader, const rocks::ConfigOptions& config);
  void Check(OptionReader& reader) const;
  OptionText Text() const;

  // Wraps the memtable that RocksDB would give `family`.
  void WrapFactoryOf(const rocks::ColumnFamilyOptions& family);

  double TargetRate() const { return rate.value_or(MemTableOptions().rate); }
  // Whether that was asked for. It changes answers, so it is never the default.
  bool FiltersSeeks() const { return prefixes.value_or(!whole_keys); }

  std::optional<double> rate;
  // Never null, even when the options are invalid.
  std::shared_ptr<rocks::MemTableRepFactory> wrapped =
      std::make_shared<rocks::SkipListFactory>();
  std::string wrapped_text;
  bool whole_keys = true;
  std::optional<bool> prefixes;
};

}  // namespace aleph::internal
