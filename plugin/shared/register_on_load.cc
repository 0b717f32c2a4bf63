// libaleph_plugin.so registers the plugin when it is loaded, so a program that
// links it can use aleph's names in option strings without calling aleph.

#include <exception>

#include "aleph/rocksdb.h"

namespace {

[[gnu::constructor]] void RegisterOnLoad() try {
  // If aleph declines, this call prints the reason on standard error.
  aleph::RegisterPlugin().PermitUncheckedError();
} catch (const std::exception&) {
  // Out of memory. Each of aleph's functions tries to register again.
}

}  // namespace
