// Sets DBOptions from strings without losing other fields. RocksDB's own
// GetDBOptionsFromMap() splits DBOptions into a mutable and an immutable part
// and then rebuilds it, and up to RocksDB 9.7 the rebuild omits some fields.

#pragma once

#include <rocksdb/convenience.h>
#include <rocksdb/options.h>
#include <rocksdb/utilities/options_type.h>

#include <string>
#include <unordered_map>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Sets each field of `options` that is in `named`, and keeps every other field.
// On failure, `options` is unchanged.
inline rocks::Status SetDbOptions(
    const rocks::ConfigOptions& config,
    const std::unordered_map<std::string, std::string>& named,
    rocks::DBOptions& options) {
  rocks::DBOptions rebuilt;
  rocks::Status status =
      rocks::GetDBOptionsFromMap(config, options, named, &rebuilt);
  if (!status.ok()) return status;

#if !ALEPH_ROCKSDB_AT_LEAST(9, 8)
  using Db = rocks::DBOptions;
  using Type = rocks::OptionType;
  const auto restore = [&](const char* name, auto field, Type type) {
    rebuilt.*field = options.*field;
    const auto value = named.find(name);
    if (value == named.end() || !status.ok()) return;
    status = rocks::OptionTypeInfo(0, type).Parse(config, name, value->second,
                                                  &(rebuilt.*field));
  };
  // compaction_service cannot be set from a string, so it only needs copying.
  rebuilt.compaction_service = options.compaction_service;
  restore("write_dbid_to_manifest", &Db::write_dbid_to_manifest,
          Type::kBoolean);
#if ALEPH_ROCKSDB_AT_LEAST(9, 2)
  restore("follower_refresh_catchup_period_ms",
          &Db::follower_refresh_catchup_period_ms, Type::kUInt64T);
  restore("follower_catchup_retry_count", &Db::follower_catchup_retry_count,
          Type::kUInt64T);
  restore("follower_catchup_retry_wait_ms", &Db::follower_catchup_retry_wait_ms,
          Type::kUInt64T);
#endif
#if ALEPH_ROCKSDB_AT_LEAST(9, 4)
  restore("background_close_inactive_wals", &Db::background_close_inactive_wals,
          Type::kBoolean);
#endif
#endif

  if (status.ok()) options = rebuilt;
  return status;
}

}  // namespace aleph::internal
