// Measures heap memory, such as the peak of a filter builder.

#pragma once

#include <cstddef>

namespace aleph::measure {

// Counts the bytes that the creating thread gets from operator new while the
// meter exists, in any library. Sizes are those of malloc_usable_size(). Create
// the meter before the objects that it measures. A thread can have only one
// meter at a time.
//
// A program that uses this class gets a replacement operator new and delete.
// While no meter exists, they add one untaken branch to malloc and free, so
// timings are unaffected. While one exists they are slower, so do not time
// anything then.
class HeapMeter {
 public:
  HeapMeter();
  ~HeapMeter();
  HeapMeter(const HeapMeter&) = delete;
  HeapMeter& operator=(const HeapMeter&) = delete;

  size_t LiveBytes() const;
  size_t PeakBytes() const;

  // Adds an allocation, or with negative `bytes` a release.
  void Record(std::ptrdiff_t bytes);

 private:
  std::ptrdiff_t live_ = 0;
  std::ptrdiff_t peak_ = 0;
};

}  // namespace aleph::measure
