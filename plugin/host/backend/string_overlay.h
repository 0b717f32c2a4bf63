// Applies ALEPH_OPTIONS on top of a host's options.

#pragma once

#include "plugin/host/backend.h"

namespace aleph::internal {

// `text` must outlive the overlay. Null if there is no memory.
Overlay* NewStringOverlay(const char* text);

}  // namespace aleph::internal
