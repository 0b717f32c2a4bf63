// Reads ALEPH_OPTIONS and ALEPH_FAMILY_OPTIONS into names and values.

#pragma once

#include <rocksdb/convenience.h>

#include <map>
#include <string>
#include <unordered_map>

#include "plugin/host/backend.h"

namespace aleph::internal {

using OptionMap = std::unordered_map<std::string, std::string>;

// Settings under which RocksDB passes over no mistake in a string.
rocks::ConfigOptions StrictConfig();

// Everything here may throw std::bad_alloc.
class OptionStrings {
 public:
  // The variables' text must outlive this object.
  explicit OptionStrings(const PreloadVariables& variables);

  // Whether both variables have the form of option strings.
  const rocks::Status& status() const { return status_; }

  const OptionMap& ForDatabase() const { return database_; }
  // The family's own string if it has one, or else what ALEPH_OPTIONS says of
  // families. `name` is null if the family is not known.
  const OptionMap& ForFamily(const std::string* name) const;
  // The families that have a string of their own.
  const std::map<std::string, OptionMap>& Own() const { return own_; }

  // The error to give the user when `options`, one of the above, were refused
  // with `cause`. It quotes their variable.
  rocks::Status Explain(const OptionMap& options,
                        const rocks::Status& cause) const;

 private:
  rocks::Status ReadGeneral();
  rocks::Status ReadOwn();

  const PreloadVariables variables_;
  rocks::Status status_;
  OptionMap database_;
  OptionMap families_;
  std::map<std::string, OptionMap> own_;
};

}  // namespace aleph::internal
