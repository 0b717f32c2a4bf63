#include "db_bench_ext/driver/route.h"

#include <utility>

#include "db_bench_ext/base/files.h"
#include "db_bench_ext/driver/evidence.h"
#include "plugin/listener/listener.h"

namespace aleph::bench {
namespace {

constexpr const char* kOptionsFlag = "options_file";
constexpr const char* kUserOptions = "given.ini";
constexpr const char* kTrialOptions = "trial.ini";

FlagMap Overlaid(FlagMap flags, const FlagMap& top) {
  for (const auto& [name, value] : top) flags[name] = value;
  return flags;
}

// What a trial changes in the options of the idle run.
OptionMap EditsFor(const Candidate& candidate) {
  OptionMap edits = candidate.options;
  // CheckMemTables() takes any SST file to mean that the memtable overflowed,
  // so there must be no flush at exit.
  if (!candidate.IsFilter()) edits["avoid_flush_during_shutdown"] = "true";
  return edits;
}

std::string OptionStringFor(const Candidate& candidate) {
  const std::string text =
      absl::StrJoin(EditsFor(candidate), ";", absl::PairFormatter("="));
  return candidate.IsFilter() ? "block_based_table_factory={" + text + "}"
                              : text;
}

// Adds alephlistener to an OPTIONS file's list of listeners, such as "{a:b}".
// It goes first, because db_bench appends its own to those that it loads, and
// the list that it then saves must equal this one.
std::string WithAlephListener(const std::string& list) {
  if (absl::StrContains(list, internal::kListenerId)) return list;
  return fmt::format("{{{}{}", internal::kListenerId,
                     list.empty() ? "}" : ":" + list.substr(1));
}

// If the user's OPTIONS file names an object that db_bench lacks, RocksDB
// silently uses the default or none. This adds a note for each.
void NoteLostObjects(const OptionsFile& given, const OptionsFile& used,
                     Section& section) {
  for (const char* name :
       {"comparator", "merge_operator", "compaction_filter",
        "compaction_filter_factory", "prefix_extractor", "memtable_factory"}) {
    const std::string asked = given.Get(name);
    if (!asked.empty() && asked != used.Get(name)) {
      section.AddNote(
          fmt::format("--options_file has {}={}; db_bench runs with {}.", name,
                      asked, used.Get(name)));
    }
  }
}

}  // namespace

Route::Route(const DbBench& db_bench, FlagMap flags, Section& section)
    : db_bench_(db_bench), flags_(std::move(flags)) {
  const OptionsFile given = ReadUserOptions(section);
  db_bench_.Clear();
  db_bench_.Run(Overlaid(flags_, {{"benchmarks", ""}}), section.commands);
  options_ = OptionsFile::LatestIn(db_bench_.DatabaseFolder());
  NoteLostObjects(given, options_, section);
  CarryCacheFlags(section);
  if (!overlaid_) flags_[kOptionsFlag] = kTrialOptions;
}

// db_bench turns --cache_size and --db_write_buffer_size into objects, which an
// OPTIONS file cannot hold. This makes the trials obey them all the same.
void Route::CarryCacheFlags(Section& section) {
  if (const auto size = flags_.find("cache_size"); size != flags_.end()) {
    options_.Set("no_block_cache",
                 std::stoll(size->second, nullptr, 0) > 0 ? "false" : "true");
  }
  const auto size = flags_.find("db_write_buffer_size");
  if (size == flags_.end() || IsOff(size->second)) return;
  const bool charged = options_.Get("no_block_cache") != "true";
  overlaid_ = charged && db_bench_.CanOverlay();
  if (overlaid_) {
    // db_bench adds its listener again each time that it opens the database.
    options_.Erase("listeners");
    return;
  }
  options_.Set(size->first, size->second);
  if (!charged) return;
  section.AddNote(
      "--db_write_buffer_size limits the memtables, but here they are not "
      "charged to the block cache, as in a plain db_bench: that needs "
      "libaleph_preload.so. Lower --cache_size by their size to allow for it.");
}

OptionsFile Route::ReadUserOptions(Section& section) {
  const auto path = flags_.find(kOptionsFlag);
  if (path == flags_.end()) return OptionsFile();
  OptionsFile given(ReadFile(path->second));
  // These options would point db_bench at the files of the user's own database.
  for (const char* name : {"wal_dir", "db_log_dir", "db_paths", "cf_paths"}) {
    if (given.Get(name).empty()) continue;
    given.Erase(name);
    section.AddNote(fmt::format(
        "The scratch folder stands in for the {} of --options_file.", name));
  }
  path->second = kUserOptions;
  WriteFile(db_bench_.Folder() / kUserOptions, given.Text());
  return given;
}

OptionsFile Route::WriteOptions(const Candidate& candidate, size_t lane,
                                Section& section) const {
  OptionsFile given = options_;
  std::string comment =
      fmt::format("# {}: {} is the OPTIONS of the idle run with",
                  candidate.name, kTrialOptions);
  OptionMap edits = EditsFor(candidate);
  // With ALEPH_OPTIONS, the preload adds the listener by itself.
  if (candidate.NeedsListener() && !overlaid_) {
    edits[kListenersOption] = WithAlephListener(given.Get(kListenersOption));
  }
  for (const auto& [name, value] : edits) {
    given.Set(name, value);
    comment += fmt::format(" {}={}", name, value);
  }
  db_bench_.Clear(lane);
  if (overlaid_) {
    section.commands.push_back(fmt::format("# {}: ALEPH_OPTIONS is {}",
                                           candidate.name,
                                           OptionStringFor(candidate)));
    return given;
  }
  WriteFile(db_bench_.Folder(lane) / kTrialOptions, given.Text());
  section.commands.push_back(comment);
  return given;
}

std::vector<Trial> Route::Run(const std::vector<Candidate>& candidates,
                              bool side_by_side,
                              const std::vector<FlagMap>& stages,
                              Section& section) const {
  const size_t lanes = candidates.size();
  std::vector<OptionsFile> given;
  Strings overlays(lanes);
  for (size_t lane = 0; lane < lanes; ++lane) {
    given.push_back(WriteOptions(candidates[lane], lane, section));
    if (overlaid_) overlays[lane] = OptionStringFor(candidates[lane]);
  }
  std::vector<Trial> trials(lanes);
  for (const FlagMap& stage : stages) {
    FlagMap flags = Overlaid(flags_, stage);
    // ALEPH_OPTIONS filters prefix seeks only if the program's own options
    // already have a filter policy.
    if (overlaid_ && candidates.front().IsFilter()) flags["bloom_bits"] = "10";
    const std::vector<Timed> runs =
        side_by_side
            ? db_bench_.RunSideBySide(flags, overlays, section.commands)
            : std::vector<Timed>{
                  {db_bench_.Run(flags, section.commands, overlays[0])}};
    flags.emplace("num_column_families", "1");
    for (size_t lane = 0; lane < lanes; ++lane) {
      const Candidate& candidate = candidates[lane];
      Trial& trial = trials[lane];
      Output& output =
          trial.outputs.emplace_back(ParseOutput(runs[lane].run.out));
      trial.peak_resident_bytes = runs[lane].run.peak_resident_bytes;

      const std::string database = db_bench_.DatabaseFolder(lane);
      const OptionsFile used = OptionsFile::LatestIn(database);
      CheckOptions(candidate, given[lane], used);
      trial.answers =
          CountAnswers(output, used.Get("whole_key_filtering") == "true");
      trial.filter_size =
          candidate.IsFilter()
              ? CheckSstFilters(candidate, database, used, trial.answers)
              : CheckMemTables(candidate, database, used,
                               std::stod(flags["num_column_families"]));
      if (side_by_side) Retime(output, runs[lane].cpu_seconds);
    }
  }
  // Free the space, since a later case may use fewer lanes and not clear these.
  for (size_t lane = 1; lane < lanes; ++lane) db_bench_.Clear(lane);
  return trials;
}

}  // namespace aleph::bench
