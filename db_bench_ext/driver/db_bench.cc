#include "db_bench_ext/driver/db_bench.h"

#include <rocksdb/version.h>

#include <cstdlib>
#include <iostream>

#include "db_bench_ext/base/files.h"

namespace aleph::bench {
namespace {

constexpr const char* kDatabase = "db";
constexpr const char* kPlugin = "librocksdb_aleph.so";
constexpr const char* kOverlay = "libaleph_preload.so";
constexpr const char* kRebuildAdvice =
    "Build aleph against that RocksDB (cmake -DCMAKE_PREFIX_PATH=PREFIX), or "
    "name another db_bench with --db_bench=PATH.";

std::string LocateDbBench(Flags& flags) {
  const auto given = flags.Take("db_bench");
  std::string path = FindProgram(given.value_or("db_bench"));
  if (path.empty() && given) {
    path = FindProgram("./" + *given);
    if (path.empty()) Fail("--db_bench={} is not an executable file.", *given);
  }
  if (path.empty()) {
    Fail(
        "db_bench is not on PATH. Install it (Debian: apt-get install "
        "rocksdb-tools), or name it with --db_bench=PATH.");
  }
  return path;
}

// Looks for the plugin's library relative to this program, first as in the
// build tree and then as installed. Empty if it is in neither place.
std::filesystem::path LocatePlugin() {
  const auto here = std::filesystem::canonical("/proc/self/exe").parent_path();
  for (const char* folder :
       {ALEPH_BUILT_PLUGIN_DIR, ALEPH_INSTALLED_PLUGIN_DIR}) {
    if (exists(here / folder / kPlugin)) {
      return canonical(here / folder / kPlugin);
    }
  }
  return {};
}

// LD_PRELOAD cannot quote a space or a colon in a library's real path, so this
// names a symbolic link in the folder where db_bench runs.
std::string PreloadOf(const char* library) {
  const char* others = std::getenv("LD_PRELOAD");
  return fmt::format("LD_PRELOAD={}{}./{}", others ? others : "",
                     others ? ":" : "", library);
}

// The end of a failed run's messages, without its banner and progress.
std::string FailureMessage(const Completed& run, bool plugin_tried = false) {
  constexpr size_t kMostLines = 12;
  Strings lines;
  for (const std::string& line : Split(run.err, "\r\n")) {
    const bool banner = Contains({"RocksDB", "Date", "CPU", "CPUCache"},
                                 line.substr(0, line.find(':')));
    // The preloaded plugin prints this in each of the other programs that a
    // wrapper script runs.
    const bool irrelevant =
        plugin_tried && absl::StrContains(line, "has not loaded a RocksDB");
    if (!banner && !irrelevant && !absl::StartsWith(line, "... ")) {
      lines.push_back(line);
    }
  }
  if (lines.empty()) lines = Split(run.out, "\n");
  if (lines.size() > kMostLines) {
    lines.erase(lines.begin(), lines.end() - kMostLines);
  }
  lines.insert(lines.begin(), fmt::format("exit status {}", run.status));
  return absl::StrJoin(lines, "\n  ");
}

}  // namespace

DbBench::DbBench(Flags& flags)
    : program_(LocateDbBench(flags)), scratch_(ScratchParent(flags)) {
  const KnownFlags known = ReadKnownFlags();
  CheckVersion(known);
  user_flags_ = AcceptFlags(flags.TakeForeign(), known, flags.OwnNames());
  verbose_ = flags.TakeSwitch("verbose") || AsksForOutput(user_flags_);
  LoadPlugin();
  // db_bench deletes the logs that it finds in its --wal_dir.
  if (const auto wal = user_flags_.find("wal_dir");
      wal != user_flags_.end() && !wal->second.empty()) {
    wal->second = wal_scratch_.emplace(wal->second).Path() / "wal";
  }
}

void DbBench::RequirePlugin() const {
  if (!plugin_problem_.empty()) {
    Fail("{} cannot use aleph: {}", program_, plugin_problem_);
  }
}

Completed DbBench::Run(const FlagMap& flags, Strings& log,
                       const std::string& overlay) const {
  const Command command = CommandFor(flags, overlay);
  log.push_back(ShellLine(command));
  Completed run = Execute(command);
  CheckRun(run, log.back());
  return run;
}

std::vector<Timed> DbBench::RunSideBySide(const FlagMap& flags,
                                          const Strings& overlays,
                                          Strings& log) const {
  std::vector<Command> commands;
  for (size_t lane = 0; lane < overlays.size(); ++lane) {
    commands.push_back(CommandFor(flags, overlays[lane]));
    if (lane == 0) log.push_back(ShellLine(commands[0]));
    commands[lane].directory = Folder(lane);
  }
  std::vector<Timed> runs = ExecuteSideBySide(commands);
  for (const Timed& timed : runs) CheckRun(timed.run, log.back());
  return runs;
}

bool DbBench::CanOverlay() const {
  return !environment_.empty() && exists(Folder() / kOverlay);
}

void DbBench::CheckRun(const Completed& run, const std::string& line) const {
  if (verbose_) std::cerr << "\n$ " << line << '\n' << run.err << run.out;
  if (run.status != 0) {
    Fail("db_bench failed with {}\nThe command was: {}",
         FailureMessage(run, true), line);
  }
}

std::filesystem::path DbBench::Folder(size_t lane) const {
  return lane == 0 ? scratch_.Path() : scratch_.Path() / std::to_string(lane);
}

std::string DbBench::DatabaseFolder(size_t lane) const {
  return Folder(lane) / kDatabase;
}

void DbBench::Clear(size_t lane) const {
  if (create_directory(Folder(lane))) {
    for (const char* library : {kPlugin, kOverlay}) {
      create_symlink(Folder() / library, Folder(lane) / library);
    }
  }
  std::filesystem::remove_all(DatabaseFolder(lane));
  if (wal_scratch_) remove_all(wal_scratch_->Path() / "wal");
}

bool DbBench::IsScript() const { return ReadHead(program_, 2) == "#!"; }

Command DbBench::CommandFor(const FlagMap& flags,
                            const std::string& overlay) const {
  Command command{
      {program_, fmt::format("--db={}", kDatabase)}, environment_, Folder()};
  if (!overlay.empty()) {
    command.environment = {PreloadOf(kOverlay), "ALEPH_OPTIONS=" + overlay};
  }
  for (const auto& [name, value] : flags) {
    command.arguments.push_back(fmt::format("--{}={}", name, value));
  }
  return command;
}

void DbBench::CheckVersion(const KnownFlags& known) const {
  const Completed run = Execute(CommandFor({{"version", "true"}}));
  const Strings words = Split(run.out.substr(0, run.out.find('\n')), " ");
  if (run.status != 0 || words.size() != 3 || words[1] != "version" ||
      known.count("options_file") == 0) {
    Fail(
        "{} does not answer --version and --help as db_bench does ({}).\nName "
        "RocksDB's db_bench with --db_bench=PATH.",
        program_, FailureMessage(run));
  }
  if (const auto ours = rocksdb::GetRocksVersionAsString(); words[2] != ours) {
    Fail("{} is RocksDB {}, but this aleph was built for RocksDB {}. {}",
         program_, words[2], ours, kRebuildAdvice);
  }
}

// Lists only the flags of db_bench's benchmarks. The program also accepts the
// flags of other tools that are linked into it.
KnownFlags DbBench::ReadKnownFlags() const {
  const Completed help = Execute(CommandFor({{"helpon", "db_bench_tool"}}));
  // An entry is: -NAME (MEANING) type: TYPE default: VALUE [currently: VALUE]
  const Strings entries = absl::StrSplit(help.out, "\n    -");
  KnownFlags known;
  for (size_t i = 1; i < entries.size(); ++i) {
    const Strings words = Split(entries[i], " \n");
    const auto label = std::find(words.rbegin(), words.rend(), "default:");
    if (label != words.rbegin()) known[words[0]] = label[-1];
  }
  return known;
}

// The RocksDB libraries that db_bench loads, found in the way that ldd does.
Strings DbBench::LoadedRocksDbs() const {
  Command command = CommandFor({{"version", "true"}});
  command.environment.emplace_back("LD_TRACE_LOADED_OBJECTS=1");
  Strings libraries;
  for (const std::string& line : Split(Execute(command).out, "\n")) {
    const Strings words = Split(line, " ");  // NAME => PATH (ADDRESS)
    if (absl::StartsWith(line, "librocksdb.so") && words.size() > 2) {
      libraries.push_back(words[2]);
    }
  }
  return libraries;
}

// Succeeds only if db_bench has the plugin: --memtablerep, unlike an OPTIONS
// file, rejects a name that is not registered.
Completed DbBench::TryPlugin() const {
  return Execute(
      CommandFor({{"benchmarks", ""}, {"memtablerep", "alephmemtable"}}));
}

// Adds the plugin to db_bench's LD_PRELOAD. Returns why that did not work, or
// "".
std::string DbBench::Preload(bool shared_rocksdb) {
  const std::filesystem::path plugin = LocatePlugin();
  if (plugin.empty()) {
    return fmt::format(
        "{} is not in {} or {}, from db_bench_ext's folder. Build the target "
        "rocksdb_aleph, or install aleph again.",
        kPlugin, ALEPH_INSTALLED_PLUGIN_DIR, ALEPH_BUILT_PLUGIN_DIR);
  }
  // The libraries of a db_bench behind a wrapper script cannot be listed, so
  // for a script only TryPlugin() decides.
  if (!IsScript() && !shared_rocksdb) {
    return "it links RocksDB statically, so nothing can be preloaded. Build it "
           "with ROCKSDB_PLUGINS=aleph, or with a shared RocksDB.";
  }
  for (const char* library : {kPlugin, kOverlay}) {
    create_symlink(plugin.parent_path() / library, Folder() / library);
  }
  environment_ = {PreloadOf(kPlugin)};
  if (const Completed run = TryPlugin(); run.status != 0) {
    return fmt::format("preloading {} failed with {}\n{}", plugin.string(),
                       FailureMessage(run), kRebuildAdvice);
  }
  return "";
}

void DbBench::LoadPlugin() {
  description_ = program_;
  const Strings libraries = LoadedRocksDbs();
  for (const std::string& library : libraries) {
    description_ += " on " + library;
  }
  if (TryPlugin().status == 0) {
    description_ += ", aleph built in";
  } else if (plugin_problem_ = Preload(!libraries.empty());
             plugin_problem_.empty()) {
    description_ += ", aleph preloaded";
  } else {
    environment_.clear();
  }
  const Completed idle = Execute(CommandFor({{"benchmarks", ""}}));
  if (idle.status != 0) Fail("db_bench failed with {}", FailureMessage(idle));
  if (absl::StrContains(idle.out, "Assertions are enabled")) {
    description_ += ", assertions on";
  }
}

}  // namespace aleph::bench
