#include "benchmarks/support/heap_meter.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <stdexcept>

namespace aleph::measure {
namespace {

// In position-independent code, the default TLS model would call into the
// dynamic linker at every allocation.
[[gnu::tls_model("initial-exec")]] thread_local HeapMeter* active = nullptr;

std::ptrdiff_t UsableSize(void* block) {
  return static_cast<std::ptrdiff_t>(malloc_usable_size(block));
}

void* Counted(void* block) noexcept {
  if (active != nullptr) active->Record(UsableSize(block));
  return block;
}

void* Allocate(size_t bytes) noexcept {
  return Counted(std::malloc(std::max<size_t>(bytes, 1)));
}

void* Allocate(size_t bytes, std::align_val_t alignment) noexcept {
  return Counted(memalign(static_cast<size_t>(alignment), bytes));
}

void* OrThrow(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void Release(void* block) noexcept {
  if (active != nullptr) active->Record(-UsableSize(block));
  std::free(block);
}

}  // namespace

HeapMeter::HeapMeter() {
  if (active != nullptr) throw std::logic_error("heap meters do not nest");
  active = this;
}

HeapMeter::~HeapMeter() { active = nullptr; }

size_t HeapMeter::LiveBytes() const {
  return static_cast<size_t>(std::max<std::ptrdiff_t>(live_, 0));
}

size_t HeapMeter::PeakBytes() const {
  return static_cast<size_t>(std::max<std::ptrdiff_t>(peak_, 0));
}

void HeapMeter::Record(std::ptrdiff_t bytes) {
  live_ += bytes;
  peak_ = std::max(peak_, live_);
}

}  // namespace aleph::measure

// Every form of new and delete is replaced, because a sanitizer's versions of
// the other forms do not call the plain one.
namespace meter = aleph::measure;
using Align = std::align_val_t;
using NoThrow = const std::nothrow_t&;

void* operator new(size_t n) { return meter::OrThrow(meter::Allocate(n)); }
void* operator new[](size_t n) { return meter::OrThrow(meter::Allocate(n)); }
void* operator new(size_t n, Align a) {
  return meter::OrThrow(meter::Allocate(n, a));
}
void* operator new[](size_t n, Align a) {
  return meter::OrThrow(meter::Allocate(n, a));
}
void* operator new(size_t n, NoThrow) noexcept { return meter::Allocate(n); }
void* operator new[](size_t n, NoThrow) noexcept { return meter::Allocate(n); }
void* operator new(size_t n, Align a, NoThrow) noexcept {
  return meter::Allocate(n, a);
}
void* operator new[](size_t n, Align a, NoThrow) noexcept {
  return meter::Allocate(n, a);
}

void operator delete(void* p) noexcept { meter::Release(p); }
void operator delete[](void* p) noexcept { meter::Release(p); }
void operator delete(void* p, size_t) noexcept { meter::Release(p); }
void operator delete[](void* p, size_t) noexcept { meter::Release(p); }
void operator delete(void* p, Align) noexcept { meter::Release(p); }
void operator delete[](void* p, Align) noexcept { meter::Release(p); }
void operator delete(void* p, size_t, Align) noexcept { meter::Release(p); }
void operator delete[](void* p, size_t, Align) noexcept { meter::Release(p); }
void operator delete(void* p, NoThrow) noexcept { meter::Release(p); }
void operator delete[](void* p, NoThrow) noexcept { meter::Release(p); }
void operator delete(void* p, Align, NoThrow) noexcept { meter::Release(p); }
void operator delete[](void* p, Align, NoThrow) noexcept { meter::Release(p); }
