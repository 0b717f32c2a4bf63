#include "db_bench_ext/advice/sample.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "benchmarks/support/interrupt.h"
#include "benchmarks/support/paired_timer.h"
#include "db_bench_ext/advice/faults.h"
#include "db_bench_ext/base/prose.h"
#include "db_bench_ext/data/coding.h"
#include "db_bench_ext/data/sst_keys.h"
#include "db_bench_ext/scenarios/builds.h"

namespace aleph::bench {
namespace {

// The default sample stops at whichever of these comes first.
constexpr double kUsualSampleKeys = 300'000;
constexpr double kUsualSampleBytes = 256e6;
constexpr size_t kUsualSampleFiles = 64;

// The absent keys to query in each level. They are divided among its files, but
// each file gets at least a tenth.
constexpr size_t kAbsentKeys = 100'000;

// One column of the table, summed over files.
struct Tally {
  double keys = 0;
  double bytes = 0;
  double expected_matches = 0;  // Each file's rate, weighted by its keys.
  // The builder's peak for the file that needs the most. A peak cannot be
  // scaled up from a sample, so if a file was built only in part this is
  // infinite, which leaves it out of the report.
  double peak_bytes = 0;
  std::vector<double> build_seconds = {};  // For each repeat.

  void Add(const Tally& part, double times = 1) {
    keys += part.keys * times;
    bytes += part.bytes * times;
    expected_matches += part.expected_matches * times;
    peak_bytes = std::max(peak_bytes, part.peak_bytes);
    build_seconds.resize(
        std::max(build_seconds.size(), part.build_seconds.size()));
    for (size_t i = 0; i < part.build_seconds.size(); ++i) {
      build_seconds[i] += part.build_seconds[i] * times;
    }
  }
};

// The files of one level, or of all levels. Column 0 has their existing
// filters, and the other columns the built ones.
struct Group {
  std::string name;
  std::vector<Tally> columns;
  size_t files = 0;
  double built_keys = 0;
  double queries = 0;
  bool estimated = false;

  void Add(const Group& other) {
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i].Add(other.columns[i]);
    }
    files += other.files;
    built_keys += other.built_keys;
    queries += other.queries;
    estimated = estimated || other.estimated;
  }

  void RecordIn(Section& section) const {
    section.cases.push_back(
        {fmt::format("{}: {} {}, {:.0f} keys{}", name, files,
                     files == 1 ? "file" : "files", columns[0].keys,
                     estimated && built_keys != 0
                         ? fmt::format(", estimated from {:.0f}", built_keys)
                         : "")});
    for (size_t i = 0; i < (built_keys == 0 ? 1 : columns.size()); ++i) {
      const Tally& tally = columns[i];
      const auto record = [&](const Metric& metric, double value) {
        section.Record(section.cases.size() - 1, i, {{metric, value}});
      };
      record(kFilterTotal, std::round(tally.bytes));
      record(kFilterSize, 8 * tally.bytes / tally.keys);
      record(BuiltRate(queries), 100 * tally.expected_matches / tally.keys);
      for (const double seconds : tally.build_seconds) {
        record(TimeMetric("build time", "ms"), 1000 * seconds);
      }
      if (i != 0) record({"builder peak", "bytes", false}, tally.peak_bytes);
    }
  }
};

class Sampler {
 public:
  Sampler(const SamplePlan& plan, Survey& survey, Section& section)
      : plan_(plan), survey_(survey), section_(section) {
    double keys = 0;
    double bytes = 0;
    size_t files = 0;
    double levels = 0;
    for (const SurveyedFamily& family : survey.families) {
      int level = -1;
      for (const SurveyedFile& file : family.files) {
        keys += file.keys;
        bytes += file.bytes;
        ++files;
        levels += std::exchange(level, file.level) == file.level ? 0 : 1;
      }
    }
    const double wanted = plan.keys.value_or(
        std::min(kUsualSampleKeys, keys * kUsualSampleBytes / bytes));
    if (wanted >= keys && (plan.keys || files <= kUsualSampleFiles)) return;
    level_keys_ = std::ceil(wanted / levels);
    if (!plan.keys) level_files_ = std::ceil(kUsualSampleFiles / levels);
  }

  // `files` are one level of the family with this index.
  Group MeasureLevel(size_t family, std::vector<SurveyedFile*> files) {
    const std::vector<Tally> blank(section_.candidates.size());
    Group level{fmt::format("{}, level {}", EscapedName(files[0]->family->name),
                            files[0]->level),
                blank, files.size()};
    absl::c_stable_sort(files,
                        [](auto* a, auto* b) { return a->keys > b->keys; });
    double wanted = 0;
    for (size_t i = 0; i < std::min(files.size(), level_files_); ++i) {
      wanted = std::min(wanted + files[i]->keys, level_keys_);
    }
    std::vector<Tally> built = blank;
    for (size_t i = 0; i < files.size(); ++i) {
      SurveyedFile& file = *files[i];
      const double room = i < level_files_ ? level_keys_ - level.built_keys : 0;
      level.estimated = level.estimated || room < file.keys;
      const bool any_keys = file.whole_keys || !file.prefix_extractor.empty();
      if (room > 0 && file.keys != 0 && any_keys) {
        const measure::KeyList keys = KeysOf(file, room);
        const size_t queries =
            kAbsentKeys * std::clamp(keys.size() / wanted, 0.1, 1.0);
        Build(family, file, keys, queries, built);
        level.built_keys += keys.size();
        level.queries += queries;
      }
      level.columns[0].Add(
          {file.keys, 1.0 * file.filter.bytes,
           file.keys * RateToday(file, survey_.families[family])});
    }
    for (size_t i = 1; i < built.size() && level.built_keys != 0; ++i) {
      level.columns[i].Add(built[i], level.columns[0].keys / level.built_keys);
    }
    return level;
  }

  // Fails if the database looks too damaged to advise on.
  void CheckDamage() const {
    if (!last_damage_.empty() && !any_file_undamaged_) {
      Fail("cannot read {}", last_damage_);
    }
  }

 private:
  // The first `room` keys of the file's filter. A filter depends only on the
  // hashes of its keys, so generated keys replace any that cannot be read.
  measure::KeyList KeysOf(SurveyedFile& file, double room) {
    const bool whole = room >= file.keys;
    std::optional<measure::KeyList> keys;
    try {
      keys = ReadFilterKeys(file, file,
                            whole ? SIZE_MAX : static_cast<size_t>(room));
      any_file_undamaged_ = true;
    } catch (const Damaged& damage) {
      last_damage_ = file.path + ": " + damage.what();
      survey_.caveats.Add(file.family->name,
                          "the file is damaged: a block has the wrong checksum",
                          file.name);
    }
    if (!keys) {
      section_.AddNote(
          "Generated keys stand in for those of " + file.family->name +
          " that this RocksDB cannot read without their owner's code.");
      keys.emplace();
    } else if (whole && !file.keys_counted) {
      file.keys = keys->size() + (file.whole_keys ? file.deletions : 0);
      file.keys_counted = true;
    }
    keys->GenerateUpTo(measure::kPresent, whole ? file.keys : room);
    return *std::move(keys);
  }

  void Build(size_t family, const SurveyedFile& file,
             const measure::KeyList& keys, size_t queries,
             std::vector<Tally>& columns) const {
    if (keys.size() == 0) return;
    const std::vector<Candidate>& filters = plan_.filters[family];
    const double count = keys.size();
    std::vector<measure::Policy> policies;
    std::vector<Tally> tallies;
    for (const Candidate& filter : filters) {
      ThrowIfInterrupted();
      const auto& table = survey_.families[family].options.table;
      policies.emplace_back(filter.Policy(), table);
      const measure::Measurement built =
          MeasureBuild(filter, keys, queries, file.partitions, table);
      const double index_bytes =
          file.partitions.bytes == 0
              ? 0
              : built.blocks * file.partition_entry_bytes;
      tallies.push_back({count, built.bytes + index_bytes,
                         count * built.false_positives / queries,
                         count < file.keys ? HUGE_VAL : built.peak_bytes});
    }
    for (int repeat = 0; repeat < plan_.repeats; ++repeat) {
      const std::vector<double> seconds =
          measure::TimeRound(filters.size(), repeat, [&](size_t i) {
            ThrowIfInterrupted();
            measure::BuildFile(policies[i], keys, keys.size(), file.partitions);
          });
      for (size_t i = 0; i < filters.size(); ++i) {
        tallies[i].build_seconds.push_back(seconds[i]);
      }
    }
    for (size_t i = 0; i < filters.size(); ++i) columns[i + 1].Add(tallies[i]);
  }

  const SamplePlan& plan_;
  Survey& survey_;
  Section& section_;
  // The most keys and files to build over in one level. Its largest files are
  // taken first.
  double level_keys_ = HUGE_VAL;
  size_t level_files_ = SIZE_MAX;
  std::string last_damage_;
  bool any_file_undamaged_ = false;
};

}  // namespace

void BuildSample(const SamplePlan& plan, Survey& survey, Section& section,
                 Progress* progress) {
  Sampler sampler(plan, survey, section);
  std::vector<Group> groups;
  Group everything{"everything", std::vector<Tally>(section.candidates.size())};
  for (size_t i = 0; i < survey.families.size(); ++i) {
    if (progress != nullptr) progress->Begin(survey.families[i].name);
    std::map<int, std::vector<SurveyedFile*>> levels;
    for (SurveyedFile& file : survey.families[i].files) {
      levels[file.level].push_back(&file);
    }
    for (const auto& [level, files] : levels) {
      everything.Add(groups.emplace_back(sampler.MeasureLevel(i, files)));
    }
  }
  sampler.CheckDamage();
  if (groups.size() > 1) groups.push_back(everything);
  for (const Group& group : groups) group.RecordIn(section);
}

}  // namespace aleph::bench
