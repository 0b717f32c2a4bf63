// Access to the internal classes that RocksDB passes to a MemTableRep, whose
// headers RocksDB does not install. Their memory layouts are the same in every
// supported release.

#pragma once

#include <rocksdb/comparator.h>
#include <rocksdb/memtablerep.h>

#include <cstddef>
#include <cstring>
#include <string_view>

#include "plugin/compat/version.h"

#ifdef ALEPH_IN_TREE
#include "db/lookup_key.h"
#include "db/memtable.h"
#include "memory/allocator.h"
#include "memory/arena.h"
#else

namespace ROCKSDB_NAMESPACE {

class Allocator {
 public:
  virtual ~Allocator() = default;

  virtual char* Allocate(size_t bytes) = 0;
  virtual char* AllocateAligned(size_t bytes, size_t huge_page_size = 0,
                                Logger* logger = nullptr) = 0;
  virtual size_t BlockSize() const = 0;
};

}  // namespace ROCKSDB_NAMESPACE

#endif  // ALEPH_IN_TREE

namespace aleph::internal {

// An internal key is the user key, then any timestamp, then this many bytes of
// sequence number and type.
inline constexpr size_t kSequenceAndTypeBytes = 8;

// How many times one DB::SetOptions() calls a memtable factory's
// PrepareOptions().
inline constexpr unsigned kPreparesPerSetOptions = 2;

// Reads word number `index` of `object`, counting from 0, as a pointer.
template <typename T>
const T* PointerField(const void* object, size_t index) {
  const void* pointer = nullptr;
  std::memcpy(&pointer,
              static_cast<const char*>(object) + index * sizeof(pointer),
              sizeof(pointer));
  return static_cast<const T*>(pointer);
}

inline std::string_view InternalKeyOf(const rocks::LookupKey& key) {
#ifdef ALEPH_IN_TREE
  return key.internal_key().ToStringView();
#else
  // A LookupKey begins with three pointers: to the encoded length, to the
  // internal key, and to the end of the key.
  const char* begin = PointerField<char>(&key, 1);
  return {begin, static_cast<size_t>(PointerField<char>(&key, 2) - begin)};
#endif
}

// `entry` begins with the key's length as a varint, then the key. RocksDB
// declares a function for this, but not every build exports it.
inline std::string_view InternalKeyOf(const char* entry) {
  size_t length = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*entry++);
    length |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return {entry, length};
  }
}

// Allocator is Arena's only base class, so the two pointers are equal.
inline rocks::Allocator* AllocatorOf(rocks::Arena* arena) {
#ifdef ALEPH_IN_TREE
  return arena;
#else
  return reinterpret_cast<rocks::Allocator*>(arena);
#endif
}

// Returns the column family's user comparator. `comparator` must be the one
// given to CreateMemTableRep(). No other way of getting the user comparator
// works for every way of opening a column family.
inline const rocks::Comparator& UserComparatorOf(
    const rocks::MemTableRep::KeyComparator& comparator) {
#ifdef ALEPH_IN_TREE
  return *static_cast<const rocks::MemTable::KeyComparator&>(comparator)
              .comparator.user_comparator();
#else
  // Word 0 is the KeyComparator's vtable pointer, word 1 is that of its
  // InternalKeyComparator, and word 2 points to the user comparator.
  return *PointerField<rocks::Comparator>(&comparator, 2);
#endif
}

}  // namespace aleph::internal
