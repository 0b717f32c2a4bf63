// What can be asked of a RocksDB of any release and any C++ ABI, knowing
// neither. Functions are spelt as in their symbols, after the namespace.

#pragma once

#include <cstddef>
#include <cstring>

#include "plugin/compat/version.h"

namespace aleph::internal {

inline constexpr char kRocksDbNamespace[] = ALEPH_TEXT_OF(ROCKSDB_NAMESPACE);

// ObjectLibrary::Default()
inline constexpr char kRegistryFunction[] = "13ObjectLibrary7DefaultEv";

// NewBloomFilterPolicy(double bits_per_key, bool), from release 6.6.
inline constexpr char kNewBloomFunction[] = "20NewBloomFilterPolicyEdb";

// SkipListFactory(size_t lookahead), and more room than any release's needs.
inline constexpr char kSkipListConstructor[] = "15SkipListFactoryC1Em";
inline constexpr size_t kSkipListFactoryBytes = 1024;

// A string that every RocksDB has inside, even one that exports nothing.
inline constexpr char kRocksDbConstant[] = "rocksdb.ReverseBytewiseComparator";

// One of the forms of std::string.
struct StringAbi {
  const char* name;
  // ReadFileToString(), whose symbol spells the type out.
  const char* witness;
  // GetRocksVersionAsString(bool with_patch)
  const char* release_function;
  // Whether a short string begins with a pointer to its characters. If not, it
  // begins with a byte of length, and they follow.
  bool has_pointer;
};

inline constexpr StringAbi kStringAbis[] = {
    {"libstdc++'s old ABI", "16ReadFileToStringEPNS_3EnvERKSsPSs",
     "23GetRocksVersionAsStringEb", true},
    {"libstdc++'s C++11 ABI",
     "16ReadFileToStringEPNS_3EnvERKNSt7__cxx1112basic_stringIcSt11char_"
     "traitsIcESaIcEEEPS7_",
     "23GetRocksVersionAsStringB5cxx11Eb", true},
    {"libc++",
     "16ReadFileToStringEPNS_3EnvERKNSt3__112basic_stringIcNS2_11char_"
     "traitsIcEENS2_9allocatorIcEEEEPS8_",
     "23GetRocksVersionAsStringEb", false},
};

#ifdef _GLIBCXX_USE_CXX11_ABI
inline constexpr size_t kBuiltAbi = _GLIBCXX_USE_CXX11_ABI;
#else
inline constexpr size_t kBuiltAbi = 2;
#endif

// Receives a short std::string of any form. The old ABI's few bytes of heap are
// not given back.
struct ForeignString {
  // Like a string, a type with a destructor is built in its caller's memory.
  ~ForeignString() {}

  const char* CharsUnder(const StringAbi& abi) const {
    if (!abi.has_pointer) return bytes + 1;
    const char* chars = nullptr;
    std::memcpy(&chars, bytes, sizeof(chars));
    return chars;
  }

  alignas(void*) char bytes[32];
};

}  // namespace aleph::internal
