// Makes a rocksdb::Status without calling RocksDB or the C++ library.

#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "plugin/compat/version.h"
#include "plugin/host/loader/text.h"

// Status's inline functions refer to this operator. In a loader they only ever
// pass it null, so it need not be there.
[[gnu::weak]] void operator delete[](void*) noexcept;

namespace aleph::internal {

// The same as Status::InvalidArgument(reason).
inline rocks::Status MakeError(const Text& reason) {
  struct Error : rocks::Status {
    explicit Error(const char* message) : Status(kInvalidArgument) {
      state_.reset(message);
    }
  };
  // The host will delete[] the message, so it comes from the host's new[].
  using Allocate = void* (*)(size_t);
  const auto new_array =
      reinterpret_cast<Allocate>(dlsym(RTLD_DEFAULT, "_Znam"));
  const size_t bytes = std::strlen(reason.c_str()) + 1;
  void* message = new_array != nullptr ? new_array(bytes) : std::malloc(bytes);
  if (message != nullptr) std::memcpy(message, reason.c_str(), bytes);
  return Error(static_cast<const char*>(message));
}

}  // namespace aleph::internal
