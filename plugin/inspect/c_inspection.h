// An Inspection as C sees it.

#pragma once

#include "aleph/inspect.h"

namespace aleph::internal {

// One block from malloc(), arrays and strings included. Throws std::bad_alloc.
aleph_inspection_t* NewCInspection(const Inspection& inspection);

}  // namespace aleph::internal
