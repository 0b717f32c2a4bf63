#include "plugin/host/registering/fallbacks.h"

#include <cstdlib>

#include "plugin/compat/host_abi.h"
#include "plugin/host/loader/host_rocksdb.h"

namespace aleph::internal {

// If a program links RocksDB statically and also links this library, these
// references make the linker export the two functions from that program.
[[gnu::weak, gnu::visibility("default")]] void NewBloomFunction() asm(
    "_ZN7rocksdb20NewBloomFilterPolicyEdb");
[[gnu::weak, gnu::visibility("default")]] void SkipListConstructor() asm(
    "_ZN7rocksdb15SkipListFactoryC1Em");
[[gnu::used]] void (*const kReferences[])() = {NewBloomFunction,
                                               SkipListConstructor};

std::shared_ptr<const rocks::FilterPolicy> HostsBloom(double bits_per_key,
                                                      const void* caller) {
  const auto create = reinterpret_cast<decltype(&rocks::NewBloomFilterPolicy)>(
      HostsDefinition(RocksDbSymbol(kNewBloomFunction).c_str(), caller, {}));
  if (create == nullptr) return nullptr;
  return {std::shared_ptr<void>(),
          create(bits_per_key, /*use_block_based_builder=*/false)};
}

std::shared_ptr<rocks::MemTableRepFactory> HostsSkipList(const void* caller) {
  const auto construct = reinterpret_cast<void (*)(void*, size_t)>(
      HostsDefinition(RocksDbSymbol(kSkipListConstructor).c_str(), caller, {}));
  void* factory =
      construct != nullptr ? std::malloc(kSkipListFactoryBytes) : nullptr;
  if (factory != nullptr) construct(factory, /*lookahead=*/0);
  return {std::shared_ptr<void>(),
          static_cast<rocks::MemTableRepFactory*>(factory)};
}

}  // namespace aleph::internal
