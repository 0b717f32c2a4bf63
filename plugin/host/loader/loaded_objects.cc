#include "plugin/host/loader/loaded_objects.h"

#include <cstdint>
#include <cstring>
#include <initializer_list>

namespace aleph::internal {
namespace {

// Calls `visit` with the index of each symbol in the bucket for `symbol` of a
// DT_GNU_HASH table, until it returns true. The table has, in order:
//
//   4 words: bucket count, first hashed symbol, Bloom filter's size, shift
//   the Bloom filter
//   the buckets: the index of each one's first symbol
//   a word for each symbol, whose lowest bit marks the end of a bucket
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

// The same for a DT_HASH table. That older kind is rare, so this simply visits
// every symbol.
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

const Elf64_Rela* LoadedObject::RelocationOf(const char* symbol) const {
  if (DynamicEntry(DT_RELAENT) != sizeof(Elf64_Rela)) return nullptr;
  const auto* symbols = DynamicTable<ElfW(Sym)>(DT_SYMTAB);
  const auto* names = DynamicTable<char>(DT_STRTAB);
  const auto search = [&](ElfW(Sxword) table, ElfW(Sxword) bytes,
                          size_t first) -> const Elf64_Rela* {
    const auto* relocations = DynamicTable<Elf64_Rela>(table);
    const size_t count = DynamicEntry(bytes) / sizeof(Elf64_Rela);
    for (size_t i = first; i < count; ++i) {
      const ElfW(Sym)& entry = symbols[ELF64_R_SYM(relocations[i].r_info)];
      if (std::strcmp(names + entry.st_name, symbol) == 0) {
        return &relocations[i];
      }
    }
    return nullptr;
  };
  // Calls go through the first table, or under -fno-plt through the second.
  // That one begins with DT_RELACOUNT relocations that name no symbol.
  const Elf64_Rela* found = search(DT_JMPREL, DT_PLTRELSZ, 0);
  return found != nullptr
             ? found
             : search(DT_RELA, DT_RELASZ, DynamicEntry(DT_RELACOUNT));
}

const void* LoadedObject::Binding(const char* symbol) const {
  const Elf64_Rela* relocation = RelocationOf(symbol);
  if (relocation == nullptr) return nullptr;
  const void* bound =
      *reinterpret_cast<void* const*>(base_ + relocation->r_offset);
  // Until the first call, the address is that of a stub in this object.
  const bool stub =
      Exported(symbol) == nullptr && At(bound).segments_ == segments_;
  return stub ? nullptr : bound;
}

bool LoadedObject::HasConstant(const char* text) const {
  // Older linkers put constants in the code's segment.
  for (const ElfW(Word) flags : {PF_R, PF_R | PF_X}) {
    bool seen = false;
    for (int i = 0; i < segment_count_; ++i) {
      const ElfW(Phdr)& segment = segments_[i];
      if (segment.p_type != PT_LOAD || segment.p_flags != flags) continue;
      seen = true;
      if (memmem(reinterpret_cast<const void*>(base_ + segment.p_vaddr),
                 segment.p_filesz, text, std::strlen(text) + 1) != nullptr) {
        return true;
      }
    }
    if (seen) break;
  }
  return false;
}

}  // namespace aleph::internal
