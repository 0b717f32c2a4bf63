#pragma once

#include <cstddef>

namespace aleph::measure {

// Counts what the creating thread takes from operator new while the meter
// lives, in any library, by the allocator's usable size. Create the meter
// before the objects that it measures. Meters do not nest.
//
// A program that uses this class gets a replacement operator new and delete.
// With no meter alive they are malloc and free behind one untaken branch, so
// timings are unaffected; with one alive they are slower, so time nothing then.
class HeapMeter {
 public:
  HeapMeter();
  ~HeapMeter();
  HeapMeter(const HeapMeter&) = delete;
  HeapMeter& operator=(const HeapMeter&) = delete;

  size_t LiveBytes() const;
  size_t PeakBytes() const;

  // For operator new and delete.
  void Record(std::ptrdiff_t bytes);

 private:
  std::ptrdiff_t live_ = 0;
  std::ptrdiff_t peak_ = 0;
};

}  // namespace aleph::measure
