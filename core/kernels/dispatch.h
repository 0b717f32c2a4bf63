// Chooses a kernel at run time. A kernel is one CPU type's implementation of
// the operations in portable.h.
//
// Code that uses those operations is written as a routine: a struct with a
// static function template Run<Kernel>(...), marked ALEPH_INLINE.
// Dispatch<Routine>() returns a pointer to that function as compiled for the
// active kernel, with every operation inlined. So a hot loop costs one indirect
// call, not one for each operation.

#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "core/kernels/avx2.h"
#include "core/kernels/avx512.h"
#include "core/kernels/cpu.h"
#include "core/kernels/neon.h"
#include "core/kernels/portable.h"

namespace aleph::internal {

struct KernelInfo {
  const char* name;
  bool (*runs_on)(Cpu);
  bool (*is_fast_on)(Cpu);
};

template <typename... Kernels>
struct KernelList {
  static constexpr std::array<KernelInfo, sizeof...(Kernels)> kInfo = {
      {{Kernels::kName, &Kernels::RunsOn, &Kernels::IsFastOn}...}};

  // The unnamed argument serves only to deduce the routine's signature.
  template <typename Routine, typename Result, typename... Args>
  static auto Compiled(size_t kernel, Result (* /*run*/)(Args...)) {
    static constexpr std::array<Result (*)(Args...), sizeof...(Kernels)> kAll =
        {&Kernels::template RunRoutine<Routine, Result, Args...>...};
    return kAll[kernel];
  }
};

// To add a kernel, write a file like avx512.h and add it to this list. The best
// kernel for a CPU is the last one here that runs on it and is fast on it.
using AllKernels = KernelList<PortableKernel, NeonKernel, Avx2Kernel,
                              Avx2PdepKernel, Avx512Kernel>;

// An index into AllKernels.
using KernelId = size_t;

KernelId BestKernel(Cpu cpu);

// Empty for an unknown name, and for a kernel that `cpu` cannot run.
std::optional<KernelId> KernelNamed(std::string_view name, Cpu cpu);

// The kernel that the environment variable ALEPH_KERNEL names, or else the
// best one. A name that cannot be used is reported on stderr.
KernelId ActiveKernel();
const char* ActiveKernelName();

// For tests. Affects the filters and builders that are created afterwards. The
// CPU must support `kernel`.
void ForceKernel(KernelId kernel);

template <typename Routine>
auto Dispatch() {
  using Function = decltype(&Routine::template Run<PortableKernel>);
  return AllKernels::Compiled<Routine>(ActiveKernel(), Function{});
}

}  // namespace aleph::internal
