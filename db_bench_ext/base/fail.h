// How db_bench_ext reports an error. Where a comment says that a function
// "fails", it calls Fail().

#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace aleph::bench {

// Throws the error that main() shows to the user.
template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace aleph::bench
