#include "db_bench_ext/advice/summary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "db_bench_ext/advice/estimate.h"
#include "db_bench_ext/base/fail.h"

namespace aleph::bench {
namespace {

constexpr size_t kFamiliesOnScreen = 6;

// Three significant digits and an SI prefix, such as "1.25 M".
std::string Scaled(double value, const char* gap) {
  size_t power = 0;
  for (; value >= 999.5 && power < 5; ++power) value /= 1000;
  return fmt::format(
      "{:.3g}{}{}", value, gap,
      std::string_view(" kMGTP").substr(power, power == 0 ? 0 : 1));
}

std::string Memory(double bytes) { return Scaled(bytes, " ") + 'B'; }

std::string PerThousand(double wasted_reads) {
  const double reads = 1000 * wasted_reads;
  return reads >= 9.95 ? fmt::format("{:.0f}", reads)
                       : fmt::format("{:.2g}", reads);
}

// Sums column families, all of which must have filters. Their wasted reads are
// averaged, weighted by keys.
Advice Combined(const std::string& name, const std::vector<Advice>& parts) {
  Advice all;
  all.family = name;
  all.budget.emplace();
  for (const Advice& part : parts) all.keys += part.keys;
  for (const Advice& part : parts) {
    const auto add = [&](Cost& sum, const Cost& cost) {
      sum.bytes += cost.bytes;
      sum.wasted_reads += cost.wasted_reads * part.keys / all.keys;
    };
    add(all.today, part.today);
    add(all.automatic, part.automatic);
    add(*all.budget, *part.budget);
  }
  return all;
}

Strings CostRow(const Advice& advice, bool has_caveat) {
  const Cost& today = advice.today;
  const bool filtered = today.bytes != 0;
  return {advice.family + (has_caveat ? "*" : ""),
          advice.filter,
          fmt::format("{:.1f}", 8 * today.bytes / advice.keys),
          Memory(today.bytes),
          PerThousand(today.wasted_reads),
          Memory(advice.automatic.bytes),
          filtered ? fmt::format(
                         "{}%", std::lround(100 - 100 * advice.automatic.bytes /
                                                      today.bytes))
                   : "-",
          filtered ? PerThousand(advice.budget->wasted_reads) : "-"};
}

// `advice` has the largest filters first.
std::vector<Strings> CostTable(const std::vector<Advice>& advice, size_t shown,
                               const Caveats& caveats) {
  std::vector<Strings> rows = {{"", "today", "", "", "", "auto", "", "budget"},
                               {"family", "filter", "bits/key", "memory",
                                "wasted", "memory", "saves", "wasted"}};
  std::vector<Advice> filtered;
  std::vector<Advice> others;
  for (size_t i = 0; i < advice.size(); ++i) {
    if (advice[i].budget) filtered.push_back(advice[i]);
    if (i < shown) {
      rows.push_back(CostRow(advice[i], !caveats.Of(advice[i].family).empty()));
    } else if (advice[i].budget) {
      others.push_back(advice[i]);
    }
  }
  if (!others.empty()) {
    rows.push_back(CostRow(
        Combined(fmt::format("{} others", others.size()), others), false));
  }
  if (advice.size() > 1 && !filtered.empty()) {
    rows.push_back(
        CostRow(Combined("total", filtered), !caveats.Sentences().empty()));
  }
  return rows;
}

// The option strings for each family. Those with the commonest strings are
// combined in the last line.
std::vector<Strings> PolicyTable(const std::vector<Advice>& advice,
                                 size_t shown) {
  const auto policies = [](const Advice& one, const std::string& label) {
    Strings row = {label, "no gain", one.budget ? "no gain" : "-"};
    if (one.automatic.worthwhile) row[1] = one.automatic.policy;
    if (one.budget && one.budget->worthwhile) row[2] = one.budget->policy;
    return row;
  };
  std::map<Strings, size_t> counts;
  for (const Advice& one : advice) ++counts[policies(one, "")];
  const auto [common, count] = *absl::c_max_element(
      counts, [](const auto& a, const auto& b) { return a.second < b.second; });
  const bool combine = count > 1 && advice.size() - count < shown;

  std::vector<Strings> rows = {{"family", "auto", "budget"}};
  for (const Advice& one : advice) {
    if (rows.size() > shown || (combine && policies(one, "") == common)) {
      continue;
    }
    rows.push_back(policies(one, one.family));
  }
  if (combine) {
    rows.push_back(
        {rows.size() == 1 ? "all" : "the rest", common[1], common[2]});
  }
  return rows;
}

std::string Recommendation(const std::vector<Advice>& advice) {
  double bytes = 0;
  double saved = 0;
  bool any = false;
  for (const Advice& one : advice) {
    bytes += one.today.bytes;
    any = any || one.automatic.worthwhile ||
          (one.budget && one.budget->worthwhile);
    if (one.budget && one.automatic.worthwhile) {
      saved += one.today.bytes - one.automatic.bytes;
    }
  }
  if (!any) return "";
  if (saved == 0) {
    return "To waste fewer reads, add listeners=alephlistener to the "
           "database's options, and set filter_policy to:";
  }
  return fmt::format(
      "Use auto to save about {} of {} ({:.0f}%), or budget if reads matter "
      "more than memory. Add listeners=alephlistener to the database's "
      "options, and set filter_policy to:",
      Memory(saved), Memory(bytes), 100 * saved / bytes);
}

void RecordFigures(const Advice& advice, Section& section) {
  section.cases.push_back({advice.family});
  const auto record = [&](size_t column, const Cost& cost) {
    section.Record(section.cases.size() - 1, column,
                   {{kFilterTotal, cost.bytes},
                    {kFilterSize, 8 * cost.bytes / advice.keys},
                    {{"wasted reads", "per 1,000 absent keys", false},
                     1000 * cost.wasted_reads}});
  };
  record(0, advice.today);
  record(1, advice.automatic);
  if (advice.budget) record(2, *advice.budget);
}

Json::Value CostRecord(const Cost& cost) {
  Json::Value record;
  record["bytes"] = Json::Int64{std::llround(cost.bytes)};
  record["wasted_reads"] = 1000 * cost.wasted_reads;
  return record;
}

Json::Value ProposalRecord(const Proposal& proposal) {
  Json::Value record = CostRecord(proposal);
  record["estimate"] = true;
  record["filter_policy"] = proposal.policy;
  record["listeners"] = "alephlistener";
  record["worthwhile"] = proposal.worthwhile;
  return record;
}

Json::Value AdviceRecord(const Advice& advice, const Caveats& caveats) {
  Json::Value record;
  record["family"] = advice.family;
  record["files"] = Json::UInt64{advice.files};
  record["keys"] = Json::Int64{std::llround(advice.keys)};
  record["today"] = CostRecord(advice.today);
  record["today"]["filter"] = advice.filter;
  record["auto"] = ProposalRecord(advice.automatic);
  if (advice.budget) record["budget"] = ProposalRecord(*advice.budget);
  record["caveats"] = Json::arrayValue;
  for (const std::string& text : caveats.Of(advice.family)) {
    record["caveats"].append(text);
  }
  return record;
}

}  // namespace

void WriteSummary(Survey& survey, double usual_bits, bool in_full,
                  Section& section) {
  Caveats& caveats = survey.caveats;
  std::vector<Advice> advice;
  Strings empty;
  double keys = 0;
  size_t files = 0;
  for (const SurveyedFamily& family : survey.families) {
    files += family.files.size();
    for (const SurveyedFile& file : family.files) keys += file.keys;
    if (const auto one = Advise(family, usual_bits, caveats)) {
      advice.push_back(*one);
      if (one->budget) continue;
      caveats.Add(family.name,
                  "has no filter, so it is not in the total. Auto would cut "
                  "its wasted reads to " +
                      PerThousand(one->automatic.wasted_reads));
    } else if (caveats.Of(family.name).empty()) {
      empty.push_back(family.name);
    }
  }
  absl::c_stable_sort(advice, [](const Advice& a, const Advice& b) {
    return a.today.bytes > b.today.bytes;
  });

  section.candidates = {"today", "auto (estimate)", "budget (estimate)"};
  section.notes = caveats.Sentences();
  section.fields["families"] = Json::arrayValue;
  for (const Advice& one : advice) {
    RecordFigures(one, section);
    section.fields["families"].append(AdviceRecord(one, caveats));
  }

  const size_t shown = in_full ? SIZE_MAX : kFamiliesOnScreen;
  section.lead = {
      {fmt::format(
           "{} keys in {} SST {}. Wasted: the reads wasted by 1,000 lookups of "
           "absent keys. Auto wastes as many as today, and budget takes the "
           "same memory; both are estimates, for when every file has been "
           "rewritten.",
           Scaled(keys, ""), files, files == 1 ? "file" : "files"),
       CostTable(advice, shown, caveats)}};
  if (const std::string words = Recommendation(advice); !words.empty()) {
    section.lead.push_back({words, PolicyTable(advice, shown)});
  } else {
    section.lead.push_back({"Keep today's filters: there is little to gain."});
  }
  Strings closing;
  for (const std::string& note : section.notes) closing.push_back("* " + note);
  if (!empty.empty()) {
    closing.push_back(
        fmt::format("No keys on disk yet: {}.", SomeOf(empty, shown)));
  }
  if (!in_full) closing.emplace_back("For levels and files, add --details.");
  if (!closing.empty()) section.lead.push_back({absl::StrJoin(closing, " ")});
}

}  // namespace aleph::bench
