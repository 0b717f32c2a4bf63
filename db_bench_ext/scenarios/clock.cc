#include "db_bench_ext/scenarios/clock.h"

#include <unistd.h>

#include "db_bench_ext/driver/flag_rules.h"

namespace aleph::bench {
namespace {

// Whether all the candidates' databases fit in a quarter of the memory. The
// rest is for the copies that compactions make, and for other programs.
bool FitsInMemory(const Variant& variant) {
  constexpr double kLargestFraction = 0.25;
  const double memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return 1.0 * CountOf(variant.flags, "num") * EntryBytes(variant.flags) *
             variant.candidates.size() <=
         kLargestFraction * memory;
}

}  // namespace

std::string ReasonToRunAlone(Plan& plan, const Variant& variant,
                             const Route& route) {
  Flags& flags = plan.CommandLine();
  if (const auto clock = flags.Take("clock")) {
    if (IndexOfChoice("clock", *clock, {"wall", "cpu"}) == 0) {
      return "--clock=wall";
    }
    if (!route.Options().Get("wal_dir").empty()) {
      Fail(
          "--clock=cpu runs several databases at once, which cannot share "
          "--wal_dir. Leave one of them out.");
    }
    return "";
  }
  for (const auto& [name, value] : variant.flags) {
    if (NeedsWallClock(name, value)) return fmt::format("--{}={}", name, value);
  }
  for (const auto& [name, value] : route.Options().Values()) {
    if (NeedsWallClock(name, value)) return fmt::format("{}={}", name, value);
  }
  if (AsksForOutput(plan.Driver().UserFlags())) return "db_bench's own output";
  if (plan.Driver().IsScript()) return "the script that wraps db_bench";
  if (flags.Take("db") && !plan.Driver().InMemory()) {
    return "the disk that --db names";
  }
  return FitsInMemory(variant) ? "" : "the databases' size";
}

}  // namespace aleph::bench
