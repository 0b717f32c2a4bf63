#include "plugin/compat/version.h"

#include <string>

namespace aleph::internal {

rocks::Status CheckRocksDbVersion() {
  const std::string built = kBuiltRelease;
  const std::string running = rocks::GetRocksVersionAsString();
  if (running == built) return rocks::Status::OK();
  return rocks::Status::InvalidArgument(
      "aleph was built for RocksDB " + built + ", but this program runs " +
      running + "; rebuild aleph with -DCMAKE_PREFIX_PATH=<prefix of RocksDB " +
      running + ">");
}

}  // namespace aleph::internal
