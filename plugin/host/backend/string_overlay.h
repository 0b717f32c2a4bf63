// Applies the preload's variables to the arguments of one call of RocksDB's,
// and tells standard error how that went.

#pragma once

#include "plugin/host/backend.h"

namespace aleph::internal {

// The variables' text must outlive the overlay. Null if there is no memory.
Overlay* NewStringOverlay(const PreloadVariables& variables);

}  // namespace aleph::internal
