// Lets tests observe the plugin's heap allocations and LOG output.

#pragma once

#include <gtest/gtest.h>
#include <rocksdb/env.h>

#include <cstdarg>
#include <cstdint>
#include <mutex>
#include <string>

#include "plugin/compat/version.h"

namespace aleph::test {

// While it exists, counts this thread's calls of operator new and the bytes
// allocated, and can make one call fail. A thread may have only one at a time.
struct HeapWatch {
  // Calls are numbered from 0. By default none fails.
  explicit HeapWatch(int64_t call_to_fail = -1);
  HeapWatch(const HeapWatch&) = delete;
  HeapWatch& operator=(const HeapWatch&) = delete;
  ~HeapWatch();

  bool Failed() const { return failing_call >= 0 && calls > failing_call; }

  const int64_t failing_call;
  int64_t calls = 0;
  int64_t bytes = 0;
  int64_t peak_bytes = 0;
};

// Keeps what is logged. RocksDB's background threads may write to it at once.
class RecordingLogger : public ROCKSDB_NAMESPACE::Logger {
 public:
  // Reserves 64 KiB in advance, so that a HeapWatch does not see logging
  // allocate.
  RecordingLogger() { text_.reserve(1 << 16); }

  using Logger::Logv;
  void Logv(const char* format, va_list arguments) override;

  std::string Text() const;
  void Clear();

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

testing::AssertionResult Contains(const std::string& text,
                                  const std::string& part);

}  // namespace aleph::test
