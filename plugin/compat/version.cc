#include "plugin/compat/version.h"

#include <string>

namespace aleph::internal {

rocks::Status CheckRocksDbVersion() {
  const std::string built = kBuiltRelease;
  const std::string running = rocks::GetRocksVersionAsString();
  const auto without_patch = [](const std::string& release) {
    return release.substr(0, release.rfind('.'));
  };
  if (without_patch(running) == without_patch(built)) {
    return rocks::Status::OK();
  }
  return rocks::Status::InvalidArgument(
      "aleph was built for RocksDB " + built + ", but this program runs " +
      running + "; rebuild aleph with -DCMAKE_PREFIX_PATH=<prefix of RocksDB " +
      running + ">");
}

}  // namespace aleph::internal
