// Random keys of the shapes that are hard for a scan filter, and bounds that
// fall on, between and just beside them.

#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace aleph::test {

// Each seed gives keys of another alphabet, length and common prefix.
class AwkwardKeys {
 public:
  explicit AwkwardKeys(uint64_t seed) : random_(seed) {
    const std::vector<std::string> alphabets = {
        {'\0', '\xff'},   {'\0', '\1', '\xfe', '\xff'},
        {'\0', 'a', 'b'}, "0123456789abcdef",
        "/09az\x7f",      "ab\x80",
        /* any byte */ ""};
    alphabet_ = alphabets[Below(alphabets.size())];
    const size_t lengths[] = {2, 3, 5, 9, 20, 70, 300};
    longest_ = lengths[Below(std::size(lengths))];
    fixed_length_ = Below(3) == 0;
    const size_t prefixes[] = {0, 0, 0, 1, 7, 30, 250};
    prefix_ = Letters(prefixes[Below(std::size(prefixes))]);
  }

  uint64_t Below(uint64_t bound) { return random_() % bound; }

  // Often shares its start with an earlier key, or is an earlier key.
  std::string Key() {
    std::string key = prefix_;
    if (!earlier_.empty() && Below(2) == 0) {
      key = earlier_[Below(earlier_.size())];
      key.resize(key.size() - Below(key.size() - prefix_.size() + 1));
    }
    const size_t room = prefix_.size() + longest_ - key.size();
    key += Letters(fixed_length_ ? room : Below(room + 1));
    return earlier_.emplace_back(key);
  }

  // An earlier key, or a new one, which is then changed a little or not at all.
  std::string Bound() {
    return Beside(earlier_.empty() || Below(4) == 0
                      ? prefix_ + Letters(Below(longest_ + 1))
                      : earlier_[Below(earlier_.size())]);
  }

  std::string Beside(std::string key) {
    switch (Below(8)) {
      case 0:
        return key + '\0';
      case 1:
        return key + '\xff';
      case 2:
        return key + Letters(1 + Below(3));
      case 3:
        return key.substr(0, Below(key.size() + 1));
      case 4:
      case 5:
        if (key.empty()) return key;
        if (Below(2) == 0) key.resize(1 + Below(key.size()));
        key.back() = static_cast<char>(key.back() + (Below(3) == 0 ? -1 : 1));
        return key;
      case 6:
        if (!key.empty()) {
          key[Below(key.size())] = static_cast<char>(Below(256));
        }
        return key;
      default:
        return key;
    }
  }

 private:
  std::string Letters(size_t count) {
    std::string letters(count, '\0');
    for (char& letter : letters) {
      letter = alphabet_.empty() ? static_cast<char>(Below(256))
                                 : alphabet_[Below(alphabet_.size())];
    }
    return letters;
  }

  std::mt19937_64 random_;
  std::string alphabet_;
  size_t longest_;
  bool fixed_length_;
  std::string prefix_;
  std::vector<std::string> earlier_;
};

}  // namespace aleph::test
