// What the tests that run hosts share.

#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "tests/plugin/support/database.h"
#include "tests/plugin/support/run_program.h"

namespace aleph::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline constexpr char kRegistering[] = ALEPH_LIBRARY_DIR "/librocksdb_aleph.so";
inline constexpr char kPreloadRegistering[] =
    "LD_PRELOAD=" ALEPH_LIBRARY_DIR "/librocksdb_aleph.so";
inline constexpr char kPreload[] =
    "LD_PRELOAD=" ALEPH_LIBRARY_DIR "/libaleph_preload.so";
inline constexpr char kBothParts[] =
    "ALEPH_OPTIONS=block_based_table_factory={filter_policy=alephfilter:10:"
    "auto};memtable_factory=alephmemtable";
inline constexpr char kRequired[] = "ALEPH_REQUIRED=1";
inline constexpr char kNotInUse[] = "is not in use:";
// Makes the RocksDB that aleph was built for claim to be another release.
inline constexpr char kClaimOtherRelease[] =
    "LD_PRELOAD=" ALEPH_CLAIM_OTHER_RELEASE;

// cpp_host.cc, linked with each of the three libraries that have aleph's API.
inline constexpr const char* kCppHosts[] = {"cpp_shared", "cpp_archive",
                                            "cpp_loader"};

// One of the hosts in CMakeLists.txt.
inline std::string Program(const std::string& name) {
  return ALEPH_PROGRAM_DIR "/" + name;
}

inline std::vector<std::string> LinesWith(const std::string& text,
                                          const std::string& part) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (line.find(part) != std::string::npos) lines.push_back(line);
  }
  return lines;
}

// The line that begins with "<way>: ".
inline std::string LineOf(const std::string& output, const std::string& way) {
  const size_t start = ("\n" + output).find("\n" + way + ": ");
  if (start == std::string::npos) return way + " is missing from\n" + output;
  return output.substr(start, output.find('\n', start) - start);
}

inline std::string LatestOptions(const std::string& db) {
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(db)) {
    if (entry.path().filename().string().find("OPTIONS-") == 0) {
      files.insert(entry.path());
    }
  }
  return ReadFile(*files.rbegin());
}

// What the two loaders printed.
inline std::vector<std::string> Messages(const std::string& output) {
  std::vector<std::string> lines = LinesWith(output, "librocksdb_aleph.so");
  for (std::string& line : LinesWith(output, "libaleph_preload.so")) {
    lines.push_back(std::move(line));
  }
  return lines;
}

class HostTest : public testing::Test {
 protected:
  void SetUp() override {
    if (ALEPH_SANITIZED) GTEST_SKIP() << "a sanitizer must be loaded first";
  }

  // A new, empty folder.
  std::string Folder() {
    std::string path = scratch_.Path(std::to_string(folders_++));
    std::filesystem::create_directory(path);
    return path;
  }

 private:
  ScratchFolder scratch_;
  int folders_ = 0;
};

}  // namespace aleph::test
