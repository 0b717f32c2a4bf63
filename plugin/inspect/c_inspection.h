// Converts an aleph::Inspection to the struct that the C API returns.

#pragma once

#include "aleph/inspect.h"

namespace aleph::internal {

// The result, with its arrays and strings, is one allocation from malloc(), so
// one free() releases it. Throws std::bad_alloc.
aleph_inspection_t* NewCInspection(const Inspection& inspection);

}  // namespace aleph::internal
