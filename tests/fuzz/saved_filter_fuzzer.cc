// Fuzzes Filter::Load(). An input is a saved filter, whose size and checksum
// are corrected so that mutations reach the parser. Any filter that loads is
// then put through the other operations.

#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "aleph/filter.h"
#include "core/bits.h"
#include "core/hash.h"
#include "tests/fuzz/fuzz.h"

namespace aleph::internal {
namespace {

using fuzz::Probes;
using fuzz::Require;
using Keys = std::vector<std::string_view>;

constexpr size_t kSizeAt = 12;
constexpr size_t kChecksumBytes = 8;

template <typename Load>
std::optional<Filter> Try(const Load& load) {
  try {
    return load();
  } catch (const FormatError&) {
    return std::nullopt;
  }
}

// Loads `bytes` from memory and from a stream, and requires the two to agree.
// Only a stream may have more bytes after the filter.
std::optional<Filter> TryLoad(std::string_view bytes) {
  auto filter = Try([&] { return Filter::Load(bytes); });
  std::istringstream in{std::string(bytes)};
  const auto streamed = Try([&] { return Filter::LoadFrom(in); });
  Require(filter.has_value() == (streamed && in.peek() == EOF),
          "a stream loads what memory does");
  return filter;
}

bool RefusesDeletes(Filter& filter, std::string_view key) {
  try {
    Require(filter.Rejuvenate(key), "a key can be rejuvenated");
    return false;
  } catch (const std::logic_error&) {
    return true;
  }
}

template <typename AnyFilter>
void RequireAll(const AnyFilter& filter, const Keys& keys, const char* when) {
  for (const auto key : keys) {
    Require(filter.MayContain(key), std::string("no key is lost by ") + when);
  }
}

// The bits of `choice` select which of the expensive operations run.
void Use(Filter& filter, uint64_t choice) {
  const uint64_t count = filter.Count();
  Require(filter.ExpectedRate() >= 0, "the rate is a number");
  Keys held;
  for (const auto key : Probes()) {
    if (filter.MayContain(key)) held.push_back(key);
  }

  const auto copy = TryLoad(filter.Save());
  Require(copy && copy->Count() == count, "what was saved loads");
  RequireAll(*copy, held, "saving");
  const std::string sealed =
      filter.Seal(0.01, choice % 2 == 0 ? Layout::kQuotient : Layout::kCompact);
  RequireAll(SealedFilter(sealed), held, "sealing");

  const Keys& added = Probes();
  filter.Insert(added.data(), added.size());
  RequireAll(filter, added, "inserting");
  if ((choice & 2) != 0) filter.Expand();
  const bool merge = (choice & 4) != 0 && count < uint64_t{1} << 60;
  if (merge) filter.Merge(*copy);
  if ((choice & 8) != 0) filter.Shrink();
  if (!RefusesDeletes(filter, added[0])) {
    for (const auto key : added) {
      Require(filter.Remove(key), "an inserted key can be removed");
    }
    Require(filter.Count() == (merge ? 2 * count : count),
            "the count is exact");
  }
  if ((choice & 16) != 0) {
    filter.Union(*copy);
    RequireAll(filter, held, "a union");
    for (const auto key : added) filter.InsertIfAbsent(key);
    RequireAll(filter, added, "inserting if absent");
  }
}

void FuzzSavedFilter(std::string_view input) {
  // The unmodified input exercises the checks of the size and the checksum.
  TryLoad(input);
  if (input.size() < kSizeAt + sizeof(uint64_t) + kChecksumBytes) return;

  std::vector<char> bytes(input.begin(), input.end());
  const size_t covered = bytes.size() - kChecksumBytes;
  Put<uint64_t>(&bytes[kSizeAt], bytes.size());
  const uint64_t checksum = Hash({bytes.data(), covered});
  Put(&bytes[covered], checksum);
  if (auto filter = TryLoad({bytes.data(), bytes.size()})) {
    Use(*filter, checksum);
  }
}

}  // namespace
}  // namespace aleph::internal

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  aleph::internal::FuzzSavedFilter({data, size});
  return 0;
}
