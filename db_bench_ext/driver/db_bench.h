// Finds RocksDB's db_bench program, checks it, and runs it with the plugin.

#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "db_bench_ext/cli/flags.h"
#include "db_bench_ext/driver/flag_rules.h"
#include "db_bench_ext/driver/scratch.h"
#include "db_bench_ext/driver/side_by_side.h"

namespace aleph::bench {

// db_bench runs inside a scratch folder, so all that it writes is removed with
// that folder.
class DbBench {
 public:
  // Reads --db_bench, --db and --verbose, and the flags for db_bench itself.
  // Fails unless the program exists and has this build's RocksDB version.
  explicit DbBench(Flags& flags);

  // The user's flags for db_bench, all of which can take effect.
  const FlagMap& UserFlags() const { return user_flags_; }

  // Fails, with advice, if aleph is not built in and cannot be preloaded.
  void RequirePlugin() const;

  // Processes that run at the same time each have a lane, numbered from 0. A
  // lane is a folder in which the process finds its files and keeps its
  // database.
  std::filesystem::path Folder(size_t lane = 0) const;
  std::string DatabaseFolder(size_t lane = 0) const;
  // Creates the lane's folder if necessary, and removes its database.
  void Clear(size_t lane = 0) const;

  // Run() uses lane 0, and RunSideBySide() uses one lane for each overlay. An
  // overlay is a value for ALEPH_OPTIONS, or "" for none, and requires
  // CanOverlay(). Both add their commands to `log`. If db_bench fails, they
  // fail with its message.
  Completed Run(const FlagMap& flags, Strings& log,
                const std::string& overlay = "") const;
  std::vector<Timed> RunSideBySide(const FlagMap& flags,
                                   const Strings& overlays, Strings& log) const;
  bool CanOverlay() const;

  bool InMemory() const { return scratch_.InMemory(); }
  bool IsScript() const;

  // One line that gives the program's path, its RocksDB library, and whether
  // the plugin is built in or preloaded.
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
