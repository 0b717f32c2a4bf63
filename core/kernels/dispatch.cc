#include "core/kernels/dispatch.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace aleph::internal {
namespace {

KernelId InitialKernel() {
  const Cpu cpu = DetectCpu();
  const char* name = std::getenv("ALEPH_KERNEL");
  if (name == nullptr || *name == '\0') return BestKernel(cpu);
  if (const auto named = KernelNamed(name, cpu)) return *named;
  (void)std::fprintf(stderr, "aleph: ignoring ALEPH_KERNEL=%s: this CPU runs",
                     name);
  for (const KernelInfo& kernel : AllKernels::kInfo) {
    if (kernel.runs_on(cpu)) (void)std::fprintf(stderr, " %s", kernel.name);
  }
  (void)std::fputc('\n', stderr);
  return BestKernel(cpu);
}

std::atomic<KernelId>& Active() {
  static std::atomic<KernelId> active{InitialKernel()};
  return active;
}

}  // namespace

KernelId BestKernel(Cpu cpu) {
  KernelId best = 0;
  for (KernelId id = 0; id < AllKernels::kInfo.size(); ++id) {
    const KernelInfo& kernel = AllKernels::kInfo[id];
    if (kernel.runs_on(cpu) && kernel.is_fast_on(cpu)) best = id;
  }
  return best;
}

std::optional<KernelId> KernelNamed(std::string_view name, Cpu cpu) {
  for (KernelId id = 0; id < AllKernels::kInfo.size(); ++id) {
    const KernelInfo& kernel = AllKernels::kInfo[id];
    if (name == kernel.name && kernel.runs_on(cpu)) return id;
  }
  return std::nullopt;
}

KernelId ActiveKernel() { return Active().load(std::memory_order_relaxed); }

const char* ActiveKernelName() {
  return AllKernels::kInfo[ActiveKernel()].name;
}

void ForceKernel(KernelId kernel) {
  Active().store(kernel, std::memory_order_relaxed);
}

}  // namespace aleph::internal
