// The implementation of Overlay. It applies ALEPH_OPTIONS and
// ALEPH_FAMILY_OPTIONS to the arguments of one intercepted RocksDB call, and
// reports the outcome on standard error.

#pragma once

#include "plugin/host/backend.h"

namespace aleph::internal {

// The variables' text must outlive the overlay. Returns null if memory runs
// out.
Overlay* NewStringOverlay(const PreloadVariables& variables);

}  // namespace aleph::internal
