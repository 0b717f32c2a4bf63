#include "tests/plugin/support/observers.h"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace aleph::test {
namespace {

thread_local HeapWatch* active_watch = nullptr;

void* WatchedAllocate(size_t bytes, size_t alignment) noexcept {
  HeapWatch* watch = active_watch;
  if (watch != nullptr && watch->calls++ == watch->failing_call) return nullptr;
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) != 0) {
    return nullptr;
  }
  if (watch != nullptr) {
    watch->bytes += static_cast<int64_t>(malloc_usable_size(memory));
    watch->peak_bytes = std::max(watch->peak_bytes, watch->bytes);
  }
  return memory;
}

void* OrThrow(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void WatchedFree(void* memory) noexcept {
  if (active_watch != nullptr) {
    active_watch->bytes -= static_cast<int64_t>(malloc_usable_size(memory));
  }
  std::free(memory);
}

}  // namespace

HeapWatch::HeapWatch(int64_t call_to_fail) : failing_call(call_to_fail) {
  active_watch = this;
}

HeapWatch::~HeapWatch() { active_watch = nullptr; }

void RecordingLogger::Logv(const char* format, va_list arguments) {
  std::array<char, 512> line{};
  std::vsnprintf(line.data(), line.size(), format, arguments);
  const std::scoped_lock lock(mutex_);
  text_.append(line.data()).push_back('\n');
}

std::string RecordingLogger::Text() const {
  const std::scoped_lock lock(mutex_);
  return text_;
}

void RecordingLogger::Clear() {
  const std::scoped_lock lock(mutex_);
  text_.clear();
}

testing::AssertionResult Contains(const std::string& text,
                                  const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  constexpr size_t kShown = 2000;
  return testing::AssertionFailure()
         << "no \"" << part << "\" in: "
         << text.substr(text.size() - std::min(text.size(), kShown));
}

}  // namespace aleph::test

// Each of these overloads must be replaced, because a sanitizer's or jemalloc's
// versions would not call the plain operator new and operator delete.
// clang-format off
namespace t = aleph::test;
void* operator new(size_t n) { return t::OrThrow(t::WatchedAllocate(n, 16)); }
void* operator new[](size_t n) { return t::OrThrow(t::WatchedAllocate(n, 16)); }
void* operator new(size_t n, const std::nothrow_t&) noexcept { return t::WatchedAllocate(n, 16); }
void* operator new[](size_t n, const std::nothrow_t&) noexcept { return t::WatchedAllocate(n, 16); }
void* operator new(size_t n, std::align_val_t a) { return t::OrThrow(t::WatchedAllocate(n, static_cast<size_t>(a))); }
void operator delete(void* p) noexcept { t::WatchedFree(p); }
void operator delete[](void* p) noexcept { t::WatchedFree(p); }
void operator delete(void* p, size_t) noexcept { t::WatchedFree(p); }
void operator delete[](void* p, size_t) noexcept { t::WatchedFree(p); }
void operator delete(void* p, std::align_val_t) noexcept { t::WatchedFree(p); }
void operator delete(void* p, size_t, std::align_val_t) noexcept { t::WatchedFree(p); }
// clang-format on
