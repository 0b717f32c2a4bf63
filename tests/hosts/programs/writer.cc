// Writes an SST file with no filter. GCC and Clang each build this, since they
// call SstFileWriter's constructor by different symbols.
//
//   writer FILE

#include <rocksdb/sst_file_writer.h>

int main(int /*argc*/, char** argv) {
  namespace rocks = ROCKSDB_NAMESPACE;
  const rocks::Options options;
  rocks::SstFileWriter writer(rocks::EnvOptions(), options);
  const bool written = writer.Open(argv[1]).ok() &&
                       writer.Put("key", "value").ok() && writer.Finish().ok();
  return written ? 0 : 1;
}
