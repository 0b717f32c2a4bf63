// An allocator that only one module and its libraries use, like jemalloc in
// some Python modules. free() cannot release its blocks, and it cannot release
// malloc()'s.

#include <cstddef>
#include <cstdlib>
#include <cstring>

namespace {
constexpr char kMark[alignof(std::max_align_t)] = "private";
}  // namespace

void* operator new(size_t bytes) {
  auto* block = static_cast<char*>(std::malloc(sizeof(kMark) + bytes));
  std::memcpy(block, kMark, sizeof(kMark));
  return block + sizeof(kMark);
}

void operator delete(void* pointer) noexcept {
  if (pointer == nullptr) return;
  char* block = static_cast<char*>(pointer) - sizeof(kMark);
  if (std::memcmp(block, kMark, sizeof(kMark)) != 0) std::abort();
  std::free(block);
}

void operator delete(void* pointer, size_t /*bytes*/) noexcept {
  operator delete(pointer);
}
