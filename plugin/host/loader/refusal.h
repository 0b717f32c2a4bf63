// An error of RocksDB's kind, made without RocksDB or the C++ library.

#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "plugin/compat/version.h"
#include "plugin/host/loader/text.h"

// Status's inline functions name this, but here they free only null pointers.
[[gnu::weak]] void operator delete[](void*) noexcept;

namespace aleph::internal {

// As Status::InvalidArgument(reason).
inline rocks::Status Refusal(const Text& reason) {
  struct Refused : rocks::Status {
    explicit Refused(const char* message) : Status(kInvalidArgument) {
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
  return Refused(static_cast<const char*>(message));
}

}  // namespace aleph::internal
