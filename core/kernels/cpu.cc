#include "core/kernels/cpu.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace aleph::internal {

Cpu DetectCpu() {
  Cpu cpu;
#if defined(__x86_64__)
  __builtin_cpu_init();  // This may run before libgcc's own constructor.
  // Older compilers' __builtin_cpu_supports() does not know lzcnt.
  unsigned extended = 0;
  unsigned unused = 0;
  __get_cpuid(0x80000001, &unused, &unused, &extended, &unused);
  cpu.avx2 = (extended & bit_LZCNT) != 0 && __builtin_cpu_supports("avx2") &&
             __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
             __builtin_cpu_supports("popcnt");
  cpu.avx512 = __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512vbmi") &&
               __builtin_cpu_supports("avx512vpopcntdq");

  unsigned signature = 0;
  __get_cpuid(1, &signature, &unused, &unused, &unused);
  const unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
  constexpr unsigned kZen3Family = 0x19;
  // Every vendor but Intel is judged by family, because Hygon's CPUs are Zen 1
  // under another vendor name.
  cpu.fast_pdep = __builtin_cpu_is("intel") || family >= kZen3Family;
#elif defined(__aarch64__)
  cpu.neon = true;  // Every aarch64 system has it.
#endif
  return cpu;
}

}  // namespace aleph::internal
