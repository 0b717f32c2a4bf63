// A CompactionService for tests, which works with every supported RocksDB
// release.

#pragma once

#include <rocksdb/options.h>

#include <functional>
#include <string>
#include <utility>

#include "tests/plugin/support/open.h"

namespace aleph::test {

// Passes each serialized compaction job to `run`, which returns the serialized
// result. Supports only one job at a time.
class RemoteCompactions : public rocks::CompactionService {
 public:
  using JobStatus = rocks::CompactionServiceJobStatus;
  using Run = std::function<std::string(const std::string& job)>;

  explicit RemoteCompactions(Run run) : run_(std::move(run)) {}
  const char* Name() const override { return "RemoteCompactions"; }

#if ALEPH_ROCKSDB_AT_LEAST(9, 1)
  rocks::CompactionServiceScheduleResponse Schedule(
      const rocks::CompactionServiceJobInfo&, const std::string& job) override {
    result_ = run_(job);
    return {"job", JobStatus::kSuccess};
  }
  JobStatus Wait(const std::string&, std::string* result) override {
#else
  JobStatus StartV2(const rocks::CompactionServiceJobInfo&,
                    const std::string& job) override {
    result_ = run_(job);
    return JobStatus::kSuccess;
  }
  JobStatus WaitForCompleteV2(const rocks::CompactionServiceJobInfo&,
                              std::string* result) override {
#endif
    *result = result_;
    return JobStatus::kSuccess;
  }

 private:
  const Run run_;
  std::string result_;
};

}  // namespace aleph::test
