#include "core/library/saved_filter.h"

#include <algorithm>
#include <array>
#include <istream>
#include <ostream>
#include <stdexcept>

#include "core/library/envelope.h"

namespace aleph::internal {
namespace {

constexpr uint32_t kSavedVersion = 2;
constexpr int kShortestPrefix = 3;
// A list's kind is the length of its hash prefixes, plus kCountedList if each
// is followed by a count of copies.
constexpr size_t kCountedList = 64;
constexpr size_t kListKinds = 2 * kCountedList;
// The writer buffers this many hash prefixes at a time, grouped into lists by
// kind.
constexpr size_t kPrefixesPerBatch = 8192;

// A saved filter has at least one byte for every 32 slots, and is padded if
// necessary. That stops a small input from making the loader allocate a large
// table.
uint64_t FewestBytes(int address_bits) {
  return uint64_t{1} << address_bits >> 5;
}

template <typename T>
void Append(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 128; value >>= 7) {
    out.push_back(static_cast<char>(value | 128));
  }
  out.push_back(static_cast<char>(value));
}

void WriteSettings(const CountingFilter& filter, const ByteSink& sink) {
  const RegimeOptions& options = filter.schedule().options();
  const RateTarget& target = filter.schedule().target();
  std::string out;
  Append(out, target.rate);
  Append(out, options.expansion_threshold);
  Append(out, options.initial_slots);
  Append(out, options.expected_keys);
  for (const int field :
       {static_cast<int>(options.regime), options.fingerprint_bits,
        options.reserved_bits, options.corrected ? 1 : 0, filter.generation(),
        target.first_plain, target.first_longer, target.generations_per_bit,
        filter.deduplicated() ? 1 : 0}) {
    Append(out, static_cast<uint8_t>(field));
  }
  sink(out);
}

void WriteLists(const CountingFilter& filter, const ByteSink& sink) {
  struct List {
    std::string bytes;
    uint64_t count = 0;
    uint64_t previous = 0;
  };
  std::array<List, kListKinds> lists;
  const auto flush = [&] {
    for (size_t kind = 0; kind < kListKinds; ++kind) {
      List& list = lists[kind];
      if (list.count == 0) continue;
      std::string head(1, static_cast<char>(kind));
      AppendVarint(head, list.count);
      sink(head);
      sink(list.bytes);
      list.bytes.clear();
      list.count = 0;
    }
  };
  size_t written = 0;
  filter.table().ForEachPrefix([&](uint64_t prefix, uint64_t copies) {
    List& list = lists[Length(prefix) + (copies > 1 ? kCountedList : 0)];
    const uint64_t bits = prefix >> (64 - Length(prefix));
    AppendVarint(list.bytes, bits - list.previous);
    if (copies > 1) AppendVarint(list.bytes, copies);
    list.previous = bits;
    ++list.count;
    if (++written % kPrefixesPerBatch == 0) flush();
  });
  flush();
}

// The header holds the total size, so a first pass only counts bytes. Calls
// `expect` with that size before anything is written to `sink`.
void WriteFilter(const CountingFilter& filter,
                 const std::function<void(uint64_t)>& expect,
                 const ByteSink& sink) {
  uint64_t bytes = 0;
  const ByteSink count = [&](std::string_view more) { bytes += more.size(); };
  WriteSettings(filter, count);
  WriteLists(filter, count);
  // A zero byte ends the lists, and further zeros are the padding.
  const uint64_t body =
      std::max(bytes + 1,
               FewestBytes(filter.schedule().AddressBits(filter.generation())));
  expect(EnvelopeWriter::kHeaderBytes + body + EnvelopeWriter::kChecksumBytes);

  EnvelopeWriter writer(kSavedVersion, body, sink);
  const ByteSink write = [&](std::string_view more) { writer.Write(more); };
  WriteSettings(filter, write);
  WriteLists(filter, write);
  constexpr std::array<char, 256> kZeros{};
  for (; bytes < body; bytes += kZeros.size()) {
    writer.Write(
        {kZeros.data(), std::min<size_t>(body - bytes, kZeros.size())});
  }
  writer.Finish();
}

CountingFilter ReadSettings(EnvelopeReader& in) {
  RateTarget target;
  RegimeOptions options;
  target.rate = in.Next<double>();
  options.expansion_threshold = in.Next<double>();
  options.initial_slots = in.Next<uint64_t>();
  options.expected_keys = in.Next<uint64_t>();
  options.regime = static_cast<Regime>(in.Next<uint8_t>());
  options.fingerprint_bits = in.Next<uint8_t>();
  options.reserved_bits = in.Next<uint8_t>();
  options.corrected = in.Next<uint8_t>() != 0;
  const int generation = in.Next<uint8_t>();
  uint8_t flags = 0;
  if (in.version() >= 2) {
    target.first_plain = in.Next<uint8_t>();
    target.first_longer = in.Next<uint8_t>();
    target.generations_per_bit = in.Next<uint8_t>();
    flags = in.Next<uint8_t>();
    if (flags > 1) RefuseToLoad("it has flags that this release does not know");
  }
  const Schedule schedule = [&] {
    try {
      return in.version() == 1 && target.rate != 0
                 ? Schedule::ForRateInVersion1(target.rate)
                 : Schedule(options, target);
    } catch (const std::invalid_argument& error) {
      RefuseToLoad(std::string("an option is impossible (") + error.what() +
                   ")");
    }
  }();

  const int address_bits = schedule.AddressBits(generation);
  if (address_bits > Schedule::kMaxAddressBits ||
      FewestBytes(address_bits) > in.size()) {
    RefuseToLoad("its table is too large for its size");
  }
  in.ReadAhead(std::min(FewestBytes(address_bits), in.Left()));
  CountingFilter filter(schedule, generation);
  if (flags != 0) filter.set_deduplicated();
  return filter;
}

// Reads one list, in which each hash prefix is stored as the difference from
// the one before. `bits` carries the previous prefix from one list of this kind
// to the next.
void ReadList(EnvelopeReader& in, size_t kind, uint64_t& bits,
              CountingFilter& filter) {
  const int length = static_cast<int>(kind % kCountedList);
  if (length < kShortestPrefix) {
    RefuseToLoad("a fingerprint is shorter than any address");
  }
  for (uint64_t left = in.Varint(); left > 0; --left) {
    bits += in.Varint();
    if (bits >> length != 0) {
      RefuseToLoad("a fingerprint is longer than its list says");
    }
    const uint64_t copies = kind >= kCountedList ? in.Varint() : 1;
    if (copies == 0 ||
        copies > CountingFilter::kMaxLoadedCount - filter.Count()) {
      RefuseToLoad("a count is zero, or the counts reach 2^63");
    }
    filter.AddPrefix(MakePrefix(bits << (64 - length), length), copies);
  }
}

CountingFilter ReadBody(EnvelopeReader& in) {
  CountingFilter filter = ReadSettings(in);
  std::array<uint64_t, kListKinds> previous{};
  if (in.version() == 1) {
    for (auto lengths = in.Next<uint64_t>(); lengths != 0;
         lengths &= lengths - 1) {
      const size_t kind = __builtin_ctzll(lengths);
      ReadList(in, kind, previous[kind], filter);
    }
  } else {
    while (const size_t kind = in.Next<uint8_t>()) {
      if (kind >= kListKinds) RefuseToLoad("a list is of no known kind");
      ReadList(in, kind, previous[kind], filter);
    }
  }
  while (in.Left() != 0) {
    if (in.Next<uint8_t>() != 0) {
      RefuseToLoad("it has data after its last fingerprint");
    }
  }
  return filter;
}

CountingFilter ReadFilter(std::optional<uint64_t> available,
                          const ByteSource& source) {
  EnvelopeReader in(kSavedVersion, available, source);
  std::optional<CountingFilter> filter;
  try {
    filter.emplace(ReadBody(in));
  } catch (const FormatError&) {
    // Corruption is the most likely cause of a bad field, so report a checksum
    // mismatch instead if there is one.
    in.Finish();
    throw;
  }
  in.Finish();
  return std::move(*filter);
}

}  // namespace

std::string SaveFilter(const CountingFilter& filter) {
  std::string out;
  WriteFilter(
      filter, [&](uint64_t size) { out.reserve(size); },
      [&](std::string_view bytes) { out.append(bytes); });
  return out;
}

void SaveFilter(const CountingFilter& filter, std::ostream& out) {
  const auto require = [](const std::ostream& stream) {
    if (stream.fail()) {
      throw std::ios_base::failure(
          "aleph: cannot save the filter: the stream cannot be written");
    }
  };
  require(out);
  WriteFilter(
      filter, [](uint64_t /*size*/) {},
      [&](std::string_view bytes) {
        require(out.write(bytes.data(),
                          static_cast<std::streamsize>(bytes.size())));
      });
  require(out.flush());
}

CountingFilter LoadFilter(std::string_view bytes) {
  return ReadFilter(bytes.size(), [&](char* to, size_t count) {
    count = bytes.copy(to, count);
    bytes.remove_prefix(count);
    return count;
  });
}

CountingFilter LoadFilter(std::istream& in) {
  if (in.fail()) RefuseToLoad("the stream cannot be read");
  return ReadFilter(std::nullopt, [&](char* to, size_t count) {
    if (in.read(to, static_cast<std::streamsize>(count)).bad()) {
      RefuseToLoad("the stream cannot be read");
    }
    return static_cast<size_t>(in.gcount());
  });
}

}  // namespace aleph::internal
