// Reads the input as a scan filter, with its checksums made right so that
// queries go on into the damage. Then takes its lines as keys, builds a filter
// of some, and checks it against ranges between the others.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/scan/scan_builder.h"
#include "core/scan/scan_reader.h"
#include "tests/fuzz/fuzz.h"

namespace aleph::internal::scan {
namespace {

// A filter of one batch, whose separator, key code and trie are `batch`.
std::string WithChecksum(std::string_view batch) {
  std::string filter(kHeader);
  filter.append(batch).append("\1\xff");
  const Field fields[] = {
      kHeader.size(),
      Checksum(std::string_view(filter).substr(kHeader.size()), 1, 0, 1),
      static_cast<Field>(filter.size() - 2), 1};
  return filter.append(reinterpret_cast<const char*>(fields), sizeof fields);
}

void ReadAnyBytes(std::string_view input) {
  // Exactly sized, so that a read past the end is caught.
  const std::string summed =
      WithChecksum(input.substr(std::min(input.size(), kHeader.size())));
  const std::vector<char> bytes(summed.begin(), summed.end());
  for (const auto filter : {input, {bytes.data(), bytes.size()}}) {
    IsIntact(filter);
    for (const std::string_view probe : fuzz::Probes()) {
      Query(filter, probe, std::string(probe) + '\0');
      Query(filter, probe, std::string(probe) + '5');
      Query(filter, probe.substr(0, 4), "kez");
    }
  }
}

void BuildFromLines(std::string_view input) {
  std::vector<std::string_view> keys;
  std::vector<std::string_view> bounds;
  for (size_t start = 0, end = 0; end != input.npos; start = end + 1) {
    end = input.find('\n', start);
    bounds.push_back(input.substr(start, end - start));
    if (bounds.size() % 2 == 1) keys.push_back(bounds.back());
  }
  std::sort(keys.begin(), keys.end());
  std::sort(bounds.begin(), bounds.end());
  ScanBuilder builder([&](auto, auto) { return input.size() % 64; });
  for (const std::string_view key : keys) builder.Add(key);
  const std::string filter = builder.Finish();
  fuzz::Require(IsIntact(filter), "a new filter is intact");
  for (size_t i = 0; i < bounds.size(); ++i) {
    const auto next = std::lower_bound(keys.begin(), keys.end(), bounds[i]);
    for (size_t j = i + 1; j < std::min(i + 4, bounds.size()); ++j) {
      if (next == keys.end() || *next >= bounds[j]) continue;
      fuzz::Require(Query(filter, bounds[i], bounds[j]) == Answer::kMayMatch,
                    "a range with a key matches");
    }
  }
}

}  // namespace
}  // namespace aleph::internal::scan

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  aleph::internal::scan::ReadAnyBytes(input);
  aleph::internal::scan::BuildFromLines(input);
  return 0;
}
