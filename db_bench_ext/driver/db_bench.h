// The db_bench program, made ready to run with the plugin.

#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "db_bench_ext/cli/flags.h"
#include "db_bench_ext/driver/flag_rules.h"
#include "db_bench_ext/driver/scratch.h"
#include "db_bench_ext/driver/side_by_side.h"

namespace aleph::bench {

// It runs inside a scratch folder, so whatever it writes goes with that.
class DbBench {
 public:
  // Reads --db_bench, --db and --verbose, and the flags for db_bench itself.
  // Fails unless the program exists and has this build's RocksDB version.
  explicit DbBench(Flags& flags);

  // The user's flags for db_bench, all of which can take effect.
  const FlagMap& UserFlags() const { return user_flags_; }

  // Fails, with advice, if aleph is not built in and cannot be preloaded.
  void RequirePlugin() const;

  // Each process that runs beside others has a lane, numbered from 0: the
  // folder where it looks for files, and keeps its database.
  std::filesystem::path Folder(size_t lane = 0) const;
  std::string DatabaseFolder(size_t lane = 0) const;
  // Makes the lane ready, with no database.
  void Clear(size_t lane = 0) const;

  // Both add the commands to `log`, and fail with db_bench's own message if it
  // does. The first runs in lane 0, and the second has a lane for each overlay.
  // An overlay that is not empty becomes ALEPH_OPTIONS, and needs CanOverlay().
  Completed Run(const FlagMap& flags, Strings& log,
                const std::string& overlay = "") const;
  std::vector<Timed> RunSideBySide(const FlagMap& flags,
                                   const Strings& overlays, Strings& log) const;
  bool CanOverlay() const;

  bool InMemory() const { return scratch_.InMemory(); }
  bool IsScript() const;

  // The program, its build and how it came by the plugin, in one line.
  const std::string& Description() const { return description_; }

 private:
  Command CommandFor(const FlagMap& flags,
                     const std::string& overlay = "") const;
  void CheckRun(const Completed& run, const std::string& line) const;
  void CheckVersion(const KnownFlags& known) const;
  KnownFlags ReadKnownFlags() const;
  Strings LoadedRocksDbs() const;
  Completed TryPlugin() const;
  std::string Preload(bool shared_rocksdb);
  void LoadPlugin();

  std::string program_;
  ScratchFolder scratch_;
  std::optional<ScratchFolder> wal_scratch_;
  FlagMap user_flags_;
  bool verbose_ = false;
  Strings environment_;
  std::string plugin_problem_;
  std::string description_;
};

}  // namespace aleph::bench
