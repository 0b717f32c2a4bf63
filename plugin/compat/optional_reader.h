// RocksDB itself does not use SstFileReader, so a host that linked it
// statically may have left that class out. Weak symbols let the backend load
// all the same. Anywhere else they would keep the linker from taking the class
// out of an archive.

#pragma once

#include "plugin/compat/version.h"

namespace aleph::internal {

#ifdef ALEPH_BACKEND

// Open() has a symbol for each of libstdc++'s two forms of std::string.
#if _GLIBCXX_USE_CXX11_ABI
asm(".weak _ZN7rocksdb13SstFileReader4OpenERKNSt7__cxx1112basic_stringIcSt11"
    "char_traitsIcESaIcEEE");
#else
asm(".weak _ZN7rocksdb13SstFileReader4OpenERKSs");
#endif
asm(".weak _ZN7rocksdb13SstFileReaderC1ERKNS_7OptionsE\n"
    ".weak _ZN7rocksdb13SstFileReaderD1Ev\n"
    ".weak _ZNK7rocksdb13SstFileReader18GetTablePropertiesEv");

// The class's functions are in one object file, so any one tells of them all.
[[gnu::weak, gnu::visibility("default")]] void SstFileReaderFunction() asm(
    "_ZN7rocksdb13SstFileReaderC2ERKNS_7OptionsE");

inline bool HasSstFileReader() { return &SstFileReaderFunction != nullptr; }

#else

inline bool HasSstFileReader() { return true; }

#endif

}  // namespace aleph::internal
