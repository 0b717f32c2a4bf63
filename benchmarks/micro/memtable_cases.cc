// Cases for the memtable's filter on its own, growing from empty.

#include <string_view>

#include "benchmarks/micro/growing_cases.h"
#include "core/concurrent/concurrent_filter.h"
#include "core/hash.h"
#include "core/memory_source.h"

namespace aleph::micro {
namespace {

struct MemtableSubject {
  static constexpr const char* kName = "concurrent";
  void Insert(std::string_view key) { filter.Insert(internal::Hash(key)); }
  bool MayContain(std::string_view key) const {
    return filter.MayContain(internal::Hash(key));
  }
  internal::ConcurrentFilter filter{kTargetRate, &internal::Heap()};
};

const Registration kMemtableCases([] {
  AddGrowingCases<MemtableSubject>("memtable");
  AddRepeatedCase("memtable/longest", MemtableSubject::kName,
                  LongestInsert<MemtableSubject>);
});

}  // namespace
}  // namespace aleph::micro
