#include "benchmarks/tree/scan_workloads.h"

#include <algorithm>

#include "core/hash.h"

namespace aleph::tree {
namespace {

// Five keys have the same owner or user, on average.
constexpr uint64_t kKeysPerOwner = 5;

// Independent pseudo-random numbers for each index and `use`.
struct Draws {
  uint64_t operator()(uint64_t index, uint64_t use = 0) const {
    return XXH3_64bits_withSeed(&index, sizeof index, 8 * seed + use);
  }
  uint64_t seed;
};

std::string BigEndian(uint64_t number, size_t bytes = 8) {
  std::string text(8, '\0');
  internal::Put(text.data(), __builtin_bswap64(number));
  return text.substr(8 - bytes);
}

std::string Hex(uint64_t number) {
  std::string text(16, '0');
  for (size_t i = 16; i-- != 0; number /= 16) {
    text[i] = "0123456789abcdef"[number % 16];
  }
  return text;
}

// The keys that begin with `prefix`.
Range Under(const std::string& prefix) {
  std::string end = prefix.substr(0, prefix.find_last_not_of('\xff') + 1);
  ++end.back();
  return {prefix, end};
}

// For keys that begin with the `text` of a random number: a range as wide as
// `gaps` mean gaps between them.
template <typename Text>
ScanKind Gaps(const std::string& name, double gaps, const Text& text,
              bool backward = false) {
  return {name,
          [=](uint64_t random, uint64_t written) {
            const auto width = static_cast<uint64_t>(
                std::min(gaps / static_cast<double>(written), 0.5) * 0x1p64);
            const uint64_t begin = random % (UINT64_MAX - width);
            return Range{text(begin), text(begin + width)};
          },
          backward};
}

template <typename Text>
std::vector<ScanKind> EmptyAndOneGap(const Text& text) {
  return {Gaps("empty", 1.0 / 4096, text), Gaps("one gap", 1, text)};
}

ScanWorkload Integers(Draws draw) {
  const auto text = [](uint64_t number) { return BigEndian(number); };
  ScanWorkload workload{"integers", 3,
                        [=](uint64_t index) { return text(draw(index)); },
                        EmptyAndOneGap(text)};
  workload.scans.push_back(Gaps("one gap, backward", 1, text, true));
  workload.scans.push_back(Gaps("long", 1000, text));
  workload.scans.push_back(Gaps("long, backward", 1000, text, true));
  return workload;
}

// Scans the keys under `prefix` of a random owner, one that has keys or not.
template <typename Prefix>
ScanKind OfOwner(const char* name, uint64_t first, uint64_t owners,
                 const Prefix& prefix) {
  return {name, [=](uint64_t random, uint64_t) {
            return Under(prefix(first + random % owners, random >> 48));
          }};
}

ScanWorkload Edges(Draws draw, uint64_t owners) {
  const auto id = [=](uint64_t owner, uint64_t = 0) {
    return BigEndian(draw(owner, 1));
  };
  return {"edges",
          8,
          [=](uint64_t index) {
            return id(draw(index) % owners) + BigEndian(draw(index, 2));
          },
          {OfOwner("empty", owners, owners, id),
           OfOwner("an owner", 0, owners, id)}};
}

ScanWorkload Series(Draws draw) {
  constexpr uint64_t kDevices = 1000;
  // In microseconds, with one event in each millisecond.
  const auto key = [](uint64_t device, uint64_t event, uint64_t random) {
    constexpr uint64_t kStart = 1'700'000'000'000'000;
    return BigEndian(device % kDevices, 4) +
           BigEndian(kStart + 1000 * event + random % 1000);
  };
  // A window of 0.7 of a device's events, in the last part of all time.
  const auto window = [=](const char* name, uint64_t parts) {
    return ScanKind{name, [=](uint64_t random, uint64_t written) {
                      const uint64_t end =
                          written - (random >> 24) % (written / parts + 1);
                      const uint64_t begin = end - kDevices * 7 / 10;
                      return Range{key(random, begin, random >> 12),
                                   key(random, end, random >> 12)};
                    }};
  };
  return {
      "series",
      9,
      [=](uint64_t index) { return key(draw(index), index, draw(index, 1)); },
      {window("a window", 1), window("a recent window", 50)}};
}

ScanWorkload Paths(Draws draw, uint64_t users) {
  const auto user = [=](uint64_t number, uint64_t = 0) {
    return "user/" + std::to_string(draw(number, 1) % 100'000'000) + '/';
  };
  const auto folder = [=](uint64_t number, uint64_t random) {
    constexpr const char* kFolders[] = {"inbox/", "photos/", "sent/", "trash/"};
    return user(number) + kFolders[random % 4];
  };
  return {
      "paths",
      13,
      [=](uint64_t index) {
        return folder(draw(index) % users, draw(index, 2)) +
               std::to_string(index);
      },
      {OfOwner("empty", users, users, user), OfOwner("a user", 0, users, user),
       OfOwner("a folder", 0, users, folder)}};
}

ScanWorkload HexDigests(Draws draw) {
  return {
      "hex", 6,
      [=](uint64_t index) { return Hex(draw(index)) + Hex(draw(index, 1)); },
      EmptyAndOneGap(Hex)};
}

// Each number below `keys` once, in a scattered order.
ScanWorkload Counters(Draws draw, uint64_t keys) {
  const auto key = [=](uint64_t index) {
    const uint32_t bits = internal::BitWidth(keys);
    uint64_t number = index % keys;
    do {  // Every step is a permutation of the numbers with that many bits.
      for (uint64_t step = 0; step < 3; ++step) {
        number = number * (draw(step) | 1) & internal::LowBits(bits);
        number ^= number >> (bits / 2 + 1);
      }
    } while (number >= keys);
    return BigEndian(index - index % keys + number);
  };
  return {"counters", 8, key, {{"one number", [=](uint64_t random, uint64_t) {
                                  return Under(BigEndian(random % keys));
                                }}}};
}

// Version 4, as text.
ScanWorkload Uuids(Draws draw) {
  const auto head = [](uint64_t number) {
    const std::string hex = Hex(number);
    return hex.substr(0, 8) + '-' + hex.substr(8, 4) + "-4" + hex.substr(12, 3);
  };
  return {
      "uuids", 6,
      [=](uint64_t index) {
        const std::string hex = Hex(draw(index, 1) >> 2 | internal::kTopBit);
        return head(draw(index)) + '-' + hex.substr(0, 4) + '-' + hex.substr(4);
      },
      EmptyAndOneGap(head)};
}

}  // namespace

std::vector<ScanWorkload> ScanWorkloads(uint64_t keys, uint64_t seed) {
  const Draws draw{seed};
  const uint64_t owners = keys / kKeysPerOwner + 1;
  return {Integers(draw),      Edges(draw, owners), Series(draw),
          Paths(draw, owners), HexDigests(draw),    Counters(draw, keys),
          Uuids(draw)};
}

}  // namespace aleph::tree
