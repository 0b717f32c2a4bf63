#include "plugin/host/loader/loaded_objects.h"

#include <cstdint>
#include <cstring>
#include <initializer_list>

namespace aleph::internal {
namespace {

// Both kinds of hash table give a range or a chain of indexes into the table of
// symbols. `visit` returns true to stop.

//   words: buckets, first symbol, filter size, shift; the filter; the buckets;
//   then a word for each symbol, whose lowest bit ends its bucket
template <typename Visit>
void VisitGnuBucket(const uint32_t* table, const char* symbol,
                    const Visit& visit) {
  uint32_t hash = 5381;
  for (const char* at = symbol; *at != '\0'; ++at) {
    hash = hash * 33 + static_cast<unsigned char>(*at);
  }
  const uint32_t bucket_count = table[0];
  const uint32_t first = table[1];
  if (bucket_count == 0) return;
  const uint32_t* buckets =
      table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof(uint32_t));
  const uint32_t* chain = buckets + bucket_count;
  uint32_t index = buckets[hash % bucket_count];
  if (index == 0) return;
  while (!visit(index) && (chain[index - first] & 1) == 0) ++index;
}

// The older table is rare, so only its count of symbols is used.
template <typename Visit>
void VisitEverySymbol(const uint32_t* table, const Visit& visit) {
  for (uint32_t index = 0; index < table[1] && !visit(index);) ++index;
}

}  // namespace

LoadedObject LoadedObject::At(const void* address) {
  return Find([address](const LoadedObject& object) {
    const auto offset = reinterpret_cast<ElfW(Addr)>(address) - object.base_;
    for (int i = 0; i < object.segment_count_; ++i) {
      const ElfW(Phdr)& segment = object.segments_[i];
      if (segment.p_type == PT_LOAD &&
          offset - segment.p_vaddr < segment.p_memsz) {
        return true;
      }
    }
    return false;
  });
}

ElfW(Addr) LoadedObject::DynamicEntry(ElfW(Sxword) tag) const {
  for (int i = 0; i < segment_count_; ++i) {
    if (segments_[i].p_type != PT_DYNAMIC) continue;
    for (const auto* entry =
             reinterpret_cast<const ElfW(Dyn)*>(base_ + segments_[i].p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_ptr;
    }
  }
  return 0;
}

template <typename T>
const T* LoadedObject::DynamicTable(ElfW(Sxword) tag) const {
  const ElfW(Addr) place = DynamicEntry(tag);
  if (place == 0) return nullptr;
  // The dynamic linker turns most of these offsets into addresses.
  return reinterpret_cast<const T*>(place < base_ ? base_ + place : place);
}

void* LoadedObject::Exported(const char* symbol) const {
  const auto* symbols = DynamicTable<ElfW(Sym)>(DT_SYMTAB);
  const auto* names = DynamicTable<char>(DT_STRTAB);
  if (symbols == nullptr || names == nullptr) return nullptr;
  void* address = nullptr;
  const auto visit = [&](uint32_t index) {
    const ElfW(Sym)& entry = symbols[index];
    if (entry.st_shndx != SHN_UNDEF &&
        std::strcmp(names + entry.st_name, symbol) == 0) {
      address = reinterpret_cast<void*>(base_ + entry.st_value);
    }
    return address != nullptr;
  };
  if (const auto* table = DynamicTable<uint32_t>(DT_GNU_HASH)) {
    VisitGnuBucket(table, symbol, visit);
  } else if (const auto* older = DynamicTable<uint32_t>(DT_HASH)) {
    VisitEverySymbol(older, visit);
  }
  return address;
}

const void* LoadedObject::Imported(const char* symbol) const {
  if (DynamicEntry(DT_RELAENT) != sizeof(Elf64_Rela)) return nullptr;
  const auto* symbols = DynamicTable<ElfW(Sym)>(DT_SYMTAB);
  const auto* names = DynamicTable<char>(DT_STRTAB);
  // Calls go through one table of relocations, or with -fno-plt the other.
  constexpr ElfW(Sxword)
      kTables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  for (const auto& [table, bytes] : kTables) {
    const auto* relocations = DynamicTable<Elf64_Rela>(table);
    const size_t count = DynamicEntry(bytes) / sizeof(Elf64_Rela);
    for (size_t i = 0; i < count; ++i) {
      const ElfW(Sym)& entry = symbols[ELF64_R_SYM(relocations[i].r_info)];
      if (std::strcmp(names + entry.st_name, symbol) != 0) continue;
      const void* bound =
          *reinterpret_cast<void* const*>(base_ + relocations[i].r_offset);
      // Until the first call, that is a stub of this object's.
      const bool stub =
          entry.st_shndx == SHN_UNDEF && At(bound).segments_ == segments_;
      return stub ? nullptr : bound;
    }
  }
  return nullptr;
}

bool LoadedObject::HasConstant(const char* text) const {
  // Reading more would hold up a process that has nothing to do with RocksDB.
  constexpr size_t kMostBytes = size_t{64} << 20;
  // Older linkers put constants in the code's segment.
  for (const ElfW(Word) flags : {PF_R, PF_R | PF_X}) {
    bool seen = false;
    for (int i = 0; i < segment_count_; ++i) {
      const ElfW(Phdr)& segment = segments_[i];
      if (segment.p_type != PT_LOAD || segment.p_flags != flags) continue;
      seen = true;
      if (segment.p_filesz <= kMostBytes &&
          memmem(reinterpret_cast<const void*>(base_ + segment.p_vaddr),
                 segment.p_filesz, text, std::strlen(text) + 1) != nullptr) {
        return true;
      }
    }
    if (seen) break;
  }
  return false;
}

}  // namespace aleph::internal
