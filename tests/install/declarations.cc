// Checks that the classes declared in plugin/compat match RocksDB's real
// headers. scripts/in-tree compiles this file once with each, and links the two
// together.

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>

#ifdef REAL_HEADERS
#include "db/lookup_key.h"
#include "db/memtable.h"
#include "memory/allocator.h"
#include "table/block_based/filter_policy_internal.h"
#else
#include "plugin/compat/filter_bits.h"
#include "plugin/compat/memtable_internals.h"
#endif

namespace {

using rocksdb::Allocator;
using rocksdb::FilterBitsBuilder;
using rocksdb::FilterBitsReader;
using rocksdb::Slice;
using Buffer = std::unique_ptr<const char[]>;

// In the Itanium ABI, a pointer to a virtual function holds its offset in the
// vtable. The caller states the signature, so a changed signature does not
// compile.
template <typename Signature, typename Class>
std::string Slot(const char* name, Signature Class::*function) {
  uintptr_t place = 0;
  std::memcpy(&place, &function, sizeof place);
  return std::string("  ") + name + " at " + std::to_string(place) + "\n";
}

// A derived class's first new virtual function comes after all those of its
// base, so its offset counts them.
template <typename Base>
std::string Extent(const char* name) {
  struct Derived : Base {
    virtual void Next() = 0;
  };
  return std::string(name) + ", " + std::to_string(sizeof(Base)) + " bytes\n" +
         Slot<void()>("the end", &Derived::Next);
}

std::string Interfaces() {
  using Builder = FilterBitsBuilder;
  using Reader = FilterBitsReader;
  std::string text =
      Extent<Builder>("FilterBitsBuilder") +
      Slot<void(const Slice&)>("AddKey", &Builder::AddKey) +
      Slot<size_t()>("EstimateEntriesAdded", &Builder::EstimateEntriesAdded) +
      Slot<Slice(Buffer*)>("Finish", &Builder::Finish) +
      Slot<Slice(Buffer*, rocksdb::Status*)>("Finish", &Builder::Finish) +
      Slot<rocksdb::Status(const Slice&)>("MaybePostVerify",
                                          &Builder::MaybePostVerify) +
      Slot<size_t(size_t)>("ApproximateNumEntries",
                           &Builder::ApproximateNumEntries);
#if ROCKSDB_MAJOR * 100 + ROCKSDB_MINOR >= 906
  text += Slot<void(const Slice&, const Slice&)>("AddKeyAndAlt",
                                                 &Builder::AddKeyAndAlt);
#endif
#if ROCKSDB_MAJOR * 100 + ROCKSDB_MINOR >= 1009
  text += Slot<size_t(size_t)>("CalculateSpace", &Builder::CalculateSpace) +
          Slot<double(size_t, size_t)>("EstimatedFpRate",
                                       &Builder::EstimatedFpRate);
#endif
  return text + Extent<Reader>("FilterBitsReader") +
         Slot<bool(const Slice&)>("MayMatch", &Reader::MayMatch) +
         Slot<void(int, Slice**, bool*)>("MayMatch", &Reader::MayMatch) +
         Extent<Allocator>("Allocator") +
         Slot<char*(size_t)>("Allocate", &Allocator::Allocate) +
         Slot<char*(size_t, size_t, rocksdb::Logger*)>(
             "AllocateAligned", &Allocator::AllocateAligned) +
         Slot<size_t() const>("BlockSize", &Allocator::BlockSize);
}

}  // namespace

// The offsets that plugin/compat declares, and the fields that it reads from
// real objects.
std::string Declared(const rocksdb::LookupKey& key,
                     const rocksdb::MemTableRep::KeyComparator& comparator);

#ifndef REAL_HEADERS

std::string Declared(const rocksdb::LookupKey& key,
                     const rocksdb::MemTableRep::KeyComparator& comparator) {
  return Interfaces() + aleph::internal::UserComparatorOf(comparator).Name() +
         "\n" + Slice(aleph::internal::InternalKeyOf(key)).ToString(true);
}

#else

int main() {
  const rocksdb::Comparator* user = rocksdb::ReverseBytewiseComparator();
  const rocksdb::MemTable::KeyComparator comparator{
      rocksdb::InternalKeyComparator(user)};
  const rocksdb::LookupKey key("key", 42);
  const std::string real =
      Interfaces() + user->Name() + "\n" + key.internal_key().ToString(true);
  const std::string declared = Declared(key, comparator);
  if (declared == real) return 0;
  std::printf("RocksDB has:\n%s\n\nplugin/compat has:\n%s\n", real.c_str(),
              declared.c_str());
  return 1;
}

#endif
