// Keys to measure filters with: generated ones, and lists held in memory.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace aleph::measure {

// A generated key is given by a stream and an index. These are the streams of
// the keys that a filter holds and of those that it does not. Any other number
// can serve as a further stream.
inline constexpr uint64_t kPresent = 0;
inline constexpr uint64_t kAbsent = ~uint64_t{0};

// A generated 24-byte key. Two are equal only if stream and index both are.
class Key {
 public:
  Key(uint64_t stream, uint64_t index) {
    const std::array<uint64_t, 3> words = {kTag, stream, index};
    std::memcpy(bytes_.data(), words.data(), bytes_.size());
  }

  // Valid while this object lives.
  std::string_view View() const { return {bytes_.data(), bytes_.size()}; }

 private:
  // Arbitrary bytes, so that no generated key equals a real database's key.
  static constexpr uint64_t kTag = 0xd1f7'93a5'c48b'e026;

  std::array<char, 24> bytes_{};
};

// Owns keys of any length, packed end to end, so that a timed loop only has
// to read them. Adding keys invalidates the views handed out before.
class KeyList {
 public:
  void Add(std::string_view key) {
    bytes_.append(key);
    offsets_.push_back(bytes_.size());
  }

  // Adds Key(stream, size()) until the list holds at least `count` keys.
  void GenerateUpTo(uint64_t stream, size_t count) {
    if (count <= size()) return;
    bytes_.reserve(bytes_.size() + (count - size()) * sizeof(Key));
    offsets_.reserve(count + 1);
    while (size() < count) Add(Key(stream, size()).View());
  }

  size_t size() const { return offsets_.size() - 1; }

  std::string_view operator[](size_t i) const {
    return {bytes_.data() + offsets_[i], offsets_[i + 1] - offsets_[i]};
  }

 private:
  std::string bytes_;
  std::vector<size_t> offsets_ = {0};
};

}  // namespace aleph::measure
