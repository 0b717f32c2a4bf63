// What a loader needs in order to call a RocksDB whose release and C++ ABI it
// does not yet know. Each function is given as its mangled symbol, without the
// namespace.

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

// SkipListFactory(size_t lookahead), for binaries built against aleph 1.0 or
// 1.1 when aleph declines. The object's size under an unknown release cannot be
// asked for, so it gets far more room than the known releases need.
inline constexpr char kSkipListConstructor[] = "15SkipListFactoryC1Em";
inline constexpr size_t kSkipListFactoryBytes = 1024;

// Two signs of a RocksDB that exports nothing. On Linux every release calls
// this function of the C library, which few other programs do, and has this
// string.
inline constexpr char kRocksDbLibcCall[] = "readahead";
inline constexpr char kRocksDbConstant[] = "rocksdb.ReverseBytewiseComparator";

// One of the ABIs that std::string can have.
struct StringAbi {
  const char* name;
  // The symbol of ReadFileToString(), which includes the string's type. A
  // RocksDB that exports it has this ABI.
  const char* telltale_function;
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

// Receives a short std::string of any ABI from a function that returns one.
// Under the old ABI this leaks a few bytes.
struct ForeignString {
  // With a destructor, this type is returned in the caller's memory, as a
  // std::string is.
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
