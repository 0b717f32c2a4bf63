// When preloaded, makes the process's RocksDB claim to be another release: the
// one in the variable CLAIMED_RELEASE, or else 6.29.5.

#include <rocksdb/version.h>

#include <cstdlib>

std::string ROCKSDB_NAMESPACE::GetRocksVersionAsString(bool /*with_patch*/) {
  const char* claimed = std::getenv("CLAIMED_RELEASE");
  return claimed != nullptr ? claimed : "6.29.5";
}
