// Parses ALEPH_OPTIONS and ALEPH_FAMILY_OPTIONS into maps from option name to
// value.

#pragma once

#include <rocksdb/convenience.h>

#include <map>
#include <string>
#include <unordered_map>

#include "plugin/host/backend.h"

namespace aleph::internal {

using OptionMap = std::unordered_map<std::string, std::string>;

// The ConfigOptions that make RocksDB report mistakes in an option string
// instead of ignoring them.
rocks::ConfigOptions StrictConfig();

// Everything here may throw std::bad_alloc.
class OptionStrings {
 public:
  // The variables' text must outlive this object.
  explicit OptionStrings(const PreloadVariables& variables);

  // OK if both variables have the syntax of option strings. The option names
  // and values are checked only when they are applied.
  const rocks::Status& status() const { return status_; }

  // The DBOptions in ALEPH_OPTIONS.
  const OptionMap& ForDatabase() const { return database_; }
  // The options for the column family `name`: its entry in ALEPH_FAMILY_OPTIONS
  // if it has one, or else the column family options in ALEPH_OPTIONS. `name`
  // is null if the family is not known.
  const OptionMap& ForFamily(const std::string* name) const;
  // The entries of ALEPH_FAMILY_OPTIONS, by column family name.
  const std::map<std::string, OptionMap>& PerFamily() const {
    return per_family_;
  }

  // Returns the error to show the user when RocksDB rejected `options` with
  // `cause`. It quotes the variable that they came from. `options` must be a
  // reference returned by one of the methods above.
  rocks::Status Explain(const OptionMap& options,
                        const rocks::Status& cause) const;

 private:
  rocks::Status ReadOptionsVariable();
  rocks::Status ReadFamilyOptionsVariable();

  const PreloadVariables variables_;
  rocks::Status status_;
  OptionMap database_;
  OptionMap family_defaults_;
  std::map<std::string, OptionMap> per_family_;
};

}  // namespace aleph::internal
