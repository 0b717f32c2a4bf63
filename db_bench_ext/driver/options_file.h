// Reads and edits a RocksDB OPTIONS file as text. RocksDB has no public call to
// write one, and its loader would drop the objects that only db_bench knows.

#pragma once

#include <map>
#include <string>

#include "db_bench_ext/base/lists.h"

namespace aleph::bench {

// Values by option name.
using OptionMap = std::map<std::string, std::string>;

// Keeps only the first column family, as db_bench does, so that each option
// name appears once.
class OptionsFile {
 public:
  explicit OptionsFile(const std::string& text = "");

  // Reads the newest OPTIONS file in a database's folder.
  static OptionsFile LatestIn(const std::string& folder);

  // "" if the option is absent.
  std::string Get(const std::string& name) const;
  // Fails if the option is absent.
  void Set(const std::string& name, const std::string& value);
  void Erase(const std::string& name);

  OptionMap Values() const;
  std::string Text() const;

 private:
  Strings lines_;
};

}  // namespace aleph::bench
