// What the kernels need to know about the processor.

#pragma once

namespace aleph::internal {

struct Cpu {
  bool avx2 = false;       // With BMI1, BMI2, LZCNT and POPCNT.
  bool fast_pdep = false;  // False on AMD before Zen 3, where pdep is slow.
  bool avx512 = false;     // F, BW, DQ, VL, VBMI and VPOPCNTDQ.
  bool neon = false;
};

Cpu DetectCpu();

}  // namespace aleph::internal
