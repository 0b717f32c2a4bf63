#include "plugin/inspect/c_inspection.h"

#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

namespace aleph::internal {
namespace {

// Copies objects into one buffer, one after another. With a null buffer it
// copies nothing, and only adds up the size that is needed.
class Packer {
 public:
  explicit Packer(void* memory) : memory_(static_cast<char*>(memory)) {}

  size_t size() const { return size_; }

  template <typename T>
  const T* Add(const T* objects, size_t count) {
    const size_t start = (size_ + alignof(T) - 1) / alignof(T) * alignof(T);
    size_ = start + count * sizeof(T);
    if (memory_ == nullptr || count == 0) return nullptr;
    return static_cast<const T*>(
        std::memcpy(memory_ + start, objects, count * sizeof(T)));
  }

  const char* Add(const std::string& text) {
    return Add(text.c_str(), text.size() + 1);
  }

 private:
  char* memory_;
  // The buffer begins with the aleph_inspection_t itself.
  size_t size_ = sizeof(aleph_inspection_t);
};

aleph_inspection_t Pack(const Inspection& inspection, Packer& packer) {
  std::vector<aleph_family_t> families;
  families.reserve(inspection.families.size());
  for (const Inspection::Family& family : inspection.families) {
    const MemTableStats counts = family.memtable.value_or(MemTableStats());
    families.push_back(
        {packer.Add(family.name), packer.Add(family.filter_policy),
         packer.Add(family.memtable_factory), counts.lookups,
         counts.lookups_skipped, counts.entries, counts.expansions,
         counts.bytes, counts.seeks, counts.seeks_skipped});
  }
  std::vector<aleph_level_t> levels;
  levels.reserve(inspection.levels.size());
  for (const Inspection::Level& level : inspection.levels) {
    levels.push_back({packer.Add(level.family), level.level,
                      packer.Add(level.filter), level.files,
                      level.matching_everything, level.keys, level.bytes,
                      level.rate});
  }
  return {packer.Add(families.data(), families.size()), families.size(),
          packer.Add(levels.data(), levels.size()), levels.size(),
          packer.Add(inspection.text)};
}

}  // namespace

aleph_inspection_t* NewCInspection(const Inspection& inspection) {
  Packer measure(nullptr);
  Pack(inspection, measure);
  std::unique_ptr<void, void (*)(void*)> memory(std::malloc(measure.size()),
                                                std::free);
  if (memory == nullptr) throw std::bad_alloc();
  Packer packer(memory.get());
  const aleph_inspection_t packed = Pack(inspection, packer);
  return new (memory.release()) aleph_inspection_t(packed);
}

}  // namespace aleph::internal
