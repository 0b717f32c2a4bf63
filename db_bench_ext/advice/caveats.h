// What had to be estimated or left out, gathered so that each is said once.

#pragma once

#include <string>
#include <vector>

#include "db_bench_ext/base/lists.h"

namespace aleph::bench {

// "a, b, c" or, past `most`, "a, b and 5 more".
std::string SomeOf(const Strings& names, size_t most);

class Caveats {
 public:
  // `text` ends a sentence that begins with the families and the files.
  void Add(const std::string& family, const std::string& text,
           const std::string& file = "");

  // Such as "users (000012.sst and 2 more): left out, as ...".
  Strings Sentences() const;
  // The texts that concern one family.
  Strings Of(const std::string& family) const;

 private:
  struct Caveat {
    std::string text;
    Strings families = {};
    Strings files = {};
  };

  std::vector<Caveat> caveats_;
};

}  // namespace aleph::bench
