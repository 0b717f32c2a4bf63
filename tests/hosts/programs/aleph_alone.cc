// A program that calls aleph, and no function of RocksDB's.

#include <cstdio>

#include "aleph/rocksdb.h"

int main() { std::printf("made %s\n", aleph::NewFilterPolicy(10)->Name()); }
