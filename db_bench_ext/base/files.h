// Reads and writes whole files.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace aleph::bench {

// The whole of a file or pipe. Fails with its name and the cause.
std::string ReadFile(const std::string& path);

// The path and contents of a file that another process may at any time replace
// with one of a new name, as RocksDB does its MANIFEST. `newest` returns the
// path, and is asked again if that file cannot be read.
std::pair<std::string, std::string> ReadNewestFile(
    const std::function<std::string()>& newest);

// Replaces a regular file atomically, so that a failure leaves the old one.
void WriteFile(const std::string& path, std::string_view text);
void WriteStandardOutput(std::string_view text);

// Up to `bytes` from the start of a file, or "" if it cannot be read.
std::string ReadHead(const std::string& path, size_t bytes);

}  // namespace aleph::bench
