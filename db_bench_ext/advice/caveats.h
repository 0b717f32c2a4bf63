// Collects notes on column families and files, such as what the advice had to
// estimate or leave out. A note that applies to many of them is printed once.

#pragma once

#include <string>
#include <vector>

#include "db_bench_ext/base/lists.h"

namespace aleph::bench {

// "a, b, c" or, past `most`, "a, b and 5 more". Escapes each name.
std::string SomeOf(const Strings& names, size_t most);

class Caveats {
 public:
  // `text` is printed after the names of the families and files it applies to.
  void Add(const std::string& family, const std::string& text,
           const std::string& file = "");

  // Such as "users (000012.sst and 2 more): left out, as ...".
  Strings Sentences(size_t most_families = 3) const;
  bool IsEmpty() const { return caveats_.empty(); }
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
