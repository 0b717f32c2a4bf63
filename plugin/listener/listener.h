// `alephlistener`: the EventListener that tells aleph's filter policy and
// `alephscan` which SST files each column family has.

#pragma once

#include <rocksdb/listener.h>

#include <memory>

#include "plugin/compat/version.h"

namespace aleph::internal {

// The listener's name in option strings.
inline constexpr char kListenerId[] = "alephlistener";

// The listener is thread-safe, and may serve any number of databases. Throws
// std::bad_alloc.
std::unique_ptr<rocks::EventListener> MakeListener();

}  // namespace aleph::internal
