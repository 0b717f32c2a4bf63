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

struct MemTableSettings {
  static constexpr char kId[] = "alephmemtable";
  static constexpr OptionName kOptions[] = {
      {"rate"}, {"wrapped"}, {"whole_keys"}, {"prefixes"}};

  static MemTableSettings From(const MemTableOptions& options);
  // Keeps `wrapped` for as long as the option's text is `wrapped_text`.
  void Read(OptionReader& reader, const rocks::ConfigOptions& config);
  void Check(OptionReader& reader) const;
  OptionText Text() const;

  double TargetRate() const { return rate.value_or(MemTableOptions().rate); }

  std::optional<double> rate;
  // Never null, even when the options are invalid.
  std::shared_ptr<rocks::MemTableRepFactory> wrapped =
      std::make_shared<rocks::SkipListFactory>();
  std::string wrapped_text;
  bool whole_keys = true;
  bool prefixes = true;
};

}  // namespace aleph::internal
