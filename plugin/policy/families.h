// The column families that one policy serves, each with its own rate rule.
//
// RocksDB names a file's family but not its database, and most families are
// called "default". The database's logger tells them apart.

#pragma once

#include <rocksdb/filter_policy.h>
#include <rocksdb/options.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/levels/rate_rule.h"
#include "plugin/compat/version.h"

namespace aleph::internal {

struct Family {
  std::mutex mutex;
  // Empty once a file has shown an order that bytes do not follow.
  std::optional<RateRule> rule{std::in_place};
};

// Thread-safe.
class Families {
 public:
  struct Found {
    // Null if every file is to get one rate, for the reason in `why_not`.
    std::shared_ptr<Family> family;
    const char* why_not;
    TreeOptions options;
  };

  // The family of a file that is about to be written. Throws std::bad_alloc.
  Found Find(const rocks::FilterBuildingContext& context);

  // A database is opening a family with this policy.
  void NoteOpen(const rocks::DBOptions& database,
                const rocks::ColumnFamilyOptions& family) noexcept;
  // RocksDB is loading one of aleph's blocks.
  void NoteBlock(std::string_view block) noexcept;

 private:
  struct Known {
    std::shared_ptr<Family> family;
    // These three are as of its last file.
    uint64_t files = 0;
    uint64_t opens = 0;
    size_t log_bytes = 0;
    // Which shows that it does not have optimize_filters_for_hits.
    bool filters_last_level = false;
  };
  // A logger that the user supplied, and so may give to several databases.
  struct Supplied {
    long fewest_owners;
    bool shared;
  };

  const char* WhyOneRate(const rocks::FilterBuildingContext& context) const;

  std::mutex mutex_;
  std::map<std::pair<const rocks::Logger*, std::string>, Known> known_;
  std::map<std::weak_ptr<rocks::Logger>, Supplied, std::owner_less<>> supplied_;
  std::optional<int> least_trigger_;
  double least_fan_out_ = TreeOptions().least_fan_out;
  bool any_for_hits_ = false;
  uint64_t files_ = 0;
  uint64_t opens_ = 0;

  // The blocks loaded between an open and the next file: what was there before.
  std::atomic<int> blocks_to_watch_{0};
  double least_rate_ = 1;
  double greatest_rate_ = 0;
};

}  // namespace aleph::internal
