// A fixed workload whose instructions scripts/aarch64 counts in an emulator's
// trace. Each measured section lies between two calls of AlephTraceMark(), and
// prints one line with its key count, layout and name.

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "core/builder/block_builder.h"
#include "core/sealed/block_reader.h"
#include "core/sealed/layouts.h"

extern "C" [[gnu::noinline]] void AlephTraceMark() { asm volatile(""); }

namespace aleph::internal {
namespace {

constexpr size_t kKeys = 20'000;
constexpr size_t kQueries = 2048;

template <typename Work>
void Stretch(Layout layout, const char* name, size_t keys, const Work& work) {
  AlephTraceMark();
  work();
  AlephTraceMark();
  std::printf("%zu %s %s\n", keys, NameOf(layout), name);
}

bool FindsEveryKey(Layout layout, const std::vector<std::string_view>& keys) {
  Block block{};
  Stretch(layout, "build", kKeys, [&] {
    BlockBuilder builder({0.009535, layout});
    for (const std::string_view key : keys) builder.Add(Hash(key));
    block = builder.Finish();
  });
  const BlockReader reader(block.bytes);
  std::array<bool, 2 * kQueries> found{};
  Stretch(layout, "query", kQueries, [&] {
    for (size_t i = 0; i < kQueries; ++i) found[i] = reader.MayContain(keys[i]);
  });
  Stretch(layout, "batch", kQueries,
          [&] { reader.MayContain(keys.data(), kQueries, &found[kQueries]); });
  return std::find(found.begin(), found.end(), false) == found.end();
}

}  // namespace
}  // namespace aleph::internal

int main() {
  using namespace aleph::internal;  // NOLINT(google-build-using-namespace)
  std::vector<std::array<uint64_t, 3>> words(kKeys);
  std::vector<std::string_view> keys;
  for (auto& key : words) {
    key = {1, 2, keys.size()};
    keys.emplace_back(reinterpret_cast<const char*>(key.data()), sizeof key);
  }
  for (const aleph::Layout layout : kLayouts) {
    if (!FindsEveryKey(layout, keys)) return 1;
  }
}
