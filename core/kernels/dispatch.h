// Chooses a kernel at run time.
//
// A routine is a struct with a static function template Run<Kernel>(...),
// marked ALEPH_INLINE, that calls the kernel's operations. Dispatch<Routine>()
// returns it compiled whole for the active kernel, so a hot loop pays for the
// choice once.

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
  bool (*suits)(Cpu);
};

template <typename... Kernels>
struct KernelList {
  static constexpr std::array<KernelInfo, sizeof...(Kernels)> kInfo = {
      {{Kernels::kName, &Kernels::RunsOn, &Kernels::Suits}...}};

  // The unnamed argument gives the routine's signature.
  template <typename Routine, typename Result, typename... Args>
  static auto Compiled(size_t kernel, Result (* /*run*/)(Args...)) {
    static constexpr std::array<Result (*)(Args...), sizeof...(Kernels)> kAll =
        {&Kernels::template Enter<Routine, Result, Args...>...};
    return kAll[kernel];
  }
};

// A new kernel is a file like avx512.h and a place in this list. Of those that
// suit a CPU, the last is chosen.
using AllKernels = KernelList<PortableKernel, NeonKernel, Avx2Kernel,
                              Avx2PdepKernel, Avx512Kernel>;

// A place in that list.
using KernelId = size_t;

KernelId BestKernel(Cpu cpu);

// Empty for an unknown name, and for a kernel that `cpu` cannot run.
std::optional<KernelId> KernelNamed(std::string_view name, Cpu cpu);

// The kernel that the environment variable ALEPH_KERNEL names, or else the
// best one. A name that cannot be used is reported on stderr.
KernelId ActiveKernel();
const char* ActiveKernelName();

// For tests; affects objects made afterwards. The CPU must run `kernel`.
void ForceKernel(KernelId kernel);

template <typename Routine>
auto Dispatch() {
  using Function = decltype(&Routine::template Run<PortableKernel>);
  return AllKernels::Compiled<Routine>(ActiveKernel(), Function{});
}

}  // namespace aleph::internal
