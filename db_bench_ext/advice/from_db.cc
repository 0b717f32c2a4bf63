#include "db_bench_ext/advice/from_db.h"

#include <map>
#include <memory>

#include "db_bench_ext/advice/estimate.h"
#include "db_bench_ext/advice/sample.h"
#include "db_bench_ext/advice/summary.h"
#include "db_bench_ext/scenarios/builds.h"

namespace aleph::bench {
namespace {

// How many bytes of filter blocks to read by default. That covers about 100M
// keys, and takes a fraction of a second.
constexpr uint64_t kUsualFilterBytes = 128 << 20;

std::optional<int64_t> TakeSampleKeys(Flags& flags) {
  const auto text = flags.Take("sample");
  if (!text) return std::nullopt;
  if (absl::EqualsIgnoreCase(*text, "all")) return SamplePlan::kAllKeys;
  return ParseInteger("sample", *text, 0, kLargestCount);
}

void RequireFiles(const Survey& survey, const std::string& folder) {
  const auto& families = survey.families;
  if (absl::c_any_of(families, [](auto& f) { return !f.files.empty(); })) {
    return;
  }
  for (const SurveyedFamily& family : families) {
    if (family.unread.empty()) continue;
    Fail("none of the files in {} could be read. Of {}: {}.", folder,
         family.unread[0].first, family.unread[0].second);
  }
  Fail("the database in {} has no SST file yet. Flush it first.", folder);
}

void ListEveryFile(const Survey& survey, Section& section) {
  section.listing = {
      {"file", "column family", "level", "entries", "filter", "filter bytes"}};
  std::map<std::string, size_t> files_by_kind;
  for (const SurveyedFamily& family : survey.families) {
    for (const SurveyedFile& file : family.files) {
      section.listing.push_back(
          {file.name, family.name, std::to_string(file.level),
           std::to_string(file.table_keys),
           file.FilterName() + (file.filter_read ? "" : " (estimate)"),
           std::to_string(file.filter.bytes)});
      ++files_by_kind[file.FilterName()];
    }
  }
  section.AddNote(fmt::format(
      "Filters today, of {} files: {}.", section.listing.size() - 1,
      absl::StrJoin(files_by_kind, ", ", absl::PairFormatter(" in "))));
}

}  // namespace

std::vector<OwnFlag> FromDbFlags() {
  return {
      {"from_db", "DIR",
       "Instead, advise on a database: what its filters take and waste, what "
       "aleph would save, and the option to set. Changes nothing."},
      {"db_paths", "LIST",
       "With --from_db: other folders that hold its SST files."},
      {"details", "",
       "With --from_db: also read and show every file's filter, and show each "
       "filter built over real keys, by level."},
      {"sample", "N|all",
       "With --from_db: how many keys to build over. Default: up to 300000."},
  };
}

void PlanFromDb(Plan& plan, const std::string& folder) {
  Flags& flags = plan.CommandLine();
  const bool bits_given = !TakeBitsList(flags).empty();
  const double usual_bits = TakeBits(flags);
  std::vector<Candidate> columns = TakeBuilders(flags, usual_bits);
  columns.insert(columns.begin(), {"today", {}});
  SamplePlan sample{TakeSampleKeys(flags), {}, plan.Repeats()};
  const bool every_filter =
      flags.TakeSwitch("details") || sample.keys == SamplePlan::kAllKeys;
  const bool details = every_filter || sample.keys || flags.Take("filters");

  const auto survey = std::make_shared<Survey>(
      SurveyDatabase(folder, flags.TakeList("db_paths"),
                     every_filter ? kEveryFilter : kUsualFilterBytes));
  RequireFiles(*survey, folder);
  std::map<double, Strings> families_by_bits;
  for (const SurveyedFamily& family : survey->families) {
    const double bits =
        bits_given ? usual_bits : BitsInUse(family).value_or(usual_bits);
    sample.filters.push_back(TakeBuilders(flags, bits));
    if (!family.files.empty()) families_by_bits[bits].push_back(family.name);
  }

  Section built = plan.NewSection("The database in " + folder, columns);
  built.lead_only = !details;
  Strings settings;
  for (const auto& [bits, families] : families_by_bits) {
    settings.push_back(fmt::format("{} for {}", bits, SomeOf(families, 5)));
  }
  built.notes = {fmt::format(
      "Each filter is built over files' keys and prefixes, at these "
      "Bloom-equivalent bits per key: {}. The builder's peak is that of the "
      "largest file, if that was built whole.",
      absl::StrJoin(settings, "; "))};
  ListEveryFile(*survey, built);
  plan.Add(built, details ? survey->families.size() : 0,
           [=](Section& section, Progress& progress) {
             BuildSample(sample, *survey, section,
                         details ? &progress : nullptr);
           });

  Section advice{"advice", "Advice for " + folder};
  advice.lead_only = true;
  plan.Add(advice, 0, [=](Section& section, Progress&) {
    WriteSummary(*survey, usual_bits, details, section);
  });
}

}  // namespace aleph::bench
