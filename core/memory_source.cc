#include "core/memory_source.h"

#include <new>

namespace aleph::internal {
namespace {

class HeapSource final : public MemorySource {
 public:
  void* Allocate(size_t bytes) noexcept override {
    return ::operator new(bytes, std::nothrow);
  }
  void Free(void* memory, size_t /*bytes*/) noexcept override {
    ::operator delete(memory);
  }
};

}  // namespace

MemorySource& Heap() {
  // Never destroyed, because filters with static storage duration still call
  // Free() at exit.
  alignas(HeapSource) static char storage[sizeof(HeapSource)];
  static auto* const heap = new (storage) HeapSource;
  return *heap;
}

}  // namespace aleph::internal
