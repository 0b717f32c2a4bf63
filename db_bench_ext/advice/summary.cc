#include "db_bench_ext/advice/summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "db_bench_ext/advice/estimate.h"
#include "db_bench_ext/advice/faults.h"
#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/prose.h"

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
    add(all.ribbon, part.ribbon);
    add(*all.budget, *part.budget);
    if (part.usual_bloom_reads) all.usual_bloom_reads = NAN;
  }
  return all;
}

Strings CostRow(const Advice& advice, bool has_caveat) {
  const Cost& today = advice.today;
  const auto saves = [&](const Proposal& proposal) -> std::string {
    if (!advice.budget) return "-";
    return fmt::format("{}%",
                       std::lround(100 - 100 * proposal.bytes / today.bytes));
  };
  return {
      EscapedName(advice.family) + (has_caveat ? "*" : ""),
      advice.filter,
      fmt::format("{:.1f}", 8 * today.bytes / advice.keys),
      Memory(today.bytes),
      (advice.usual_bloom_reads ? "~" : "") + PerThousand(today.wasted_reads),
      saves(advice.ribbon),
      advice.filterable ? Memory(advice.automatic.bytes) : "-",
      saves(advice.automatic),
      advice.budget ? PerThousand(advice.budget->wasted_reads) : "-"};
}

// `advice` has the largest filters first.
std::vector<Strings> CostTable(const std::vector<Advice>& advice, size_t shown,
                               const Caveats& caveats) {
  std::vector<Strings> rows = {
      {"", "today", "", "", "", "ribbon", "auto", "", "budget"},
      {"family", "filter", "bits/key", "memory", "wasted", "saves", "memory",
       "saves", "wasted"}};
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
    rows.push_back(CostRow(Combined("total", filtered), !caveats.IsEmpty()));
  }
  return rows;
}

// The option strings for each family. Those with the commonest strings are
// combined in the last line.
std::vector<Strings> PolicyTable(const std::vector<Advice>& advice,
                                 size_t shown) {
  const auto cell = [](const Proposal& proposal) -> std::string {
    if (proposal.in_use) return "in use";
    return proposal.worthwhile ? proposal.policy : "no gain";
  };
  const auto policies = [&](const Advice& one, const std::string& label) {
    return Strings{EscapedName(label), cell(one.automatic),
                   one.budget ? cell(*one.budget) : "-"};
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

// Empty if no family would gain from another policy.
std::string Recommendation(const std::vector<Advice>& advice) {
  double bytes = 0;
  double auto_saves = 0;
  double ribbon_saves = 0;
  bool any_auto = false;
  bool any_budget = false;
  std::set<std::string> ribbons;
  for (const Advice& one : advice) {
    bytes += one.today.bytes;
    any_auto = any_auto || one.automatic.worthwhile;
    any_budget = any_budget || (one.budget && one.budget->worthwhile);
    if (one.ribbon.worthwhile) ribbons.insert(one.ribbon.policy);
    const auto saving = [&](const Proposal& proposal) {
      return proposal.worthwhile
                 ? std::max(one.today.bytes - proposal.bytes, 0.0)
                 : 0;
    };
    auto_saves += saving(one.automatic);
    ribbon_saves += saving(one.ribbon);
  }
  if (!any_auto && !any_budget) return "";

  Strings words;
  if (auto_saves > bytes / 20) {
    words.push_back(fmt::format("Use auto to save about {} of {} ({:.0f}%).",
                                Memory(auto_saves), Memory(bytes),
                                100 * auto_saves / bytes));
  } else if (any_auto) {
    words.emplace_back("Use auto.");
  }
  if (!ribbons.empty()) {
    words.push_back(fmt::format(
        "With no plugin, {} {}.",
        ribbons.size() == 1 ? *ribbons.begin()
                            : "ribbonfilter:N:-1 at auto's N",
        ribbon_saves == 0
            ? "wastes as few reads"
            : fmt::format("saves {:.0f}%", 100 * ribbon_saves / bytes)));
  }
  if (any_budget) {
    words.emplace_back(
        "Budget wastes fewer reads, but loses to auto where filters overflow "
        "the block cache.");
  }
  words.emplace_back(
      "For aleph, add listeners=alephlistener to the database's options, and "
      "set filter_policy to:");
  return absl::StrJoin(words, " ");
}

// What to say if no other policy would gain anything, and nothing is at fault.
std::string ReasonToKeep(const std::vector<Advice>& advice) {
  if (absl::c_none_of(advice, [](const Advice& a) { return a.filterable; })) {
    return "No filter policy can help with these options.";
  }
  const auto in_use = [](const Advice& one) {
    return one.automatic.in_use || (one.budget && one.budget->in_use);
  };
  return absl::c_any_of(advice, in_use)
             ? "Keep today's filters: the advised policy is already set. Older "
               "files get it as compactions rewrite them."
             : "Keep today's filters: there is little to gain.";
}

// Explains the mark on today's wasted reads. Empty if no family has it.
std::string MomentNote(const std::vector<Advice>& advice, size_t shown) {
  Strings figures;
  for (const Advice& one : advice) {
    if (!one.usual_bloom_reads || figures.size() == shown) continue;
    figures.push_back(fmt::format("{} in {}",
                                  PerThousand(*one.usual_bloom_reads),
                                  EscapedName(one.family)));
  }
  if (figures.empty()) return "";
  return fmt::format(
      "~ One moment's figure, with level 0 empty or the sorted runs unusually "
      "many or few. Do not compare it with another moment's. While writes go "
      "on, Bloom and auto both average about {}, or more if writes go where "
      "only the last level has keys.",
      absl::StrJoin(figures, ", "));
}

Caveats FaultsOf(const Survey& survey) {
  Caveats faults;
  for (const SurveyedFamily& family : survey.families) {
    const NamedPolicy& policy = family.options.policy;
    for (const SurveyedFile& file : family.files) {
      NoteFault(StateOf(file, family, policy), file, policy, kPolicyInUse,
                faults);
    }
  }
  return faults;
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
  record(3, advice.ribbon);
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
  record["in_use"] = proposal.in_use;
  record["worthwhile"] = proposal.worthwhile;
  return record;
}

Json::Value AdviceRecord(const Advice& advice, const Caveats& caveats,
                         const Caveats& faults) {
  Json::Value record;
  record["family"] = advice.family;
  record["files"] = Json::UInt64{advice.files};
  record["keys"] = Json::Int64{std::llround(advice.keys)};
  record["scan_filter_bytes"] = Json::UInt64{advice.scan_filter_bytes};
  record["today"] = CostRecord(advice.today);
  record["today"]["filter"] = advice.filter;
  record["today"]["one_moment"] = advice.usual_bloom_reads.has_value();
  record["ribbon"] = ProposalRecord(advice.ribbon);
  record["auto"] = ProposalRecord(advice.automatic);
  record["auto"]["listeners"] = "alephlistener";
  if (advice.budget) {
    record["budget"] = ProposalRecord(*advice.budget);
    record["budget"]["listeners"] = "alephlistener";
  }
  record["caveats"] = JsonArray(caveats.Of(advice.family));
  record["faults"] = JsonArray(faults.Of(advice.family));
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
      if (one->budget || !one->filterable) continue;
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

  section.candidates = {"today", "auto (estimate)", "budget (estimate)",
                        "ribbon (estimate)"};
  const Caveats faults = FaultsOf(survey);
  section.notes = caveats.Sentences();
  section.fields["families"] = Json::arrayValue;
  for (const Advice& one : advice) {
    RecordFigures(one, section);
    section.fields["families"].append(AdviceRecord(one, caveats, faults));
  }

  const size_t shown = in_full ? SIZE_MAX : kFamiliesOnScreen;
  for (const std::string& fault : faults.Sentences(shown)) {
    section.lead.push_back({"FAULT: " + fault});
  }
  section.lead.push_back(
      {fmt::format(
           "{} keys in {} SST {}. Wasted: the reads wasted by 1,000 lookups of "
           "absent keys. Ribbon and auto waste as many as {}, and budget takes "
           "the same memory; all are estimates, for when every file has been "
           "rewritten.",
           Scaled(keys, ""), files, files == 1 ? "file" : "files",
           faults.IsEmpty() ? "today" : "today's filters should"),
       CostTable(advice, shown, caveats)});
  if (const std::string note = MomentNote(advice, shown); !note.empty()) {
    section.lead.push_back({note});
  }
  if (const std::string words = Recommendation(advice); !words.empty()) {
    section.lead.push_back({words, PolicyTable(advice, shown)});
  } else if (faults.IsEmpty()) {
    section.lead.push_back({ReasonToKeep(advice)});
  }
  Strings closing;
  for (const std::string& note : section.notes) closing.push_back("* " + note);
  for (size_t i = 0; i < std::min(shown, advice.size()); ++i) {
    const double bytes = advice[i].scan_filter_bytes;
    if (bytes == 0) continue;
    closing.push_back(fmt::format(
        "The scan filters of {} take another {}, or {:.1f} bits/key.",
        EscapedName(advice[i].family), Memory(bytes),
        8 * bytes / advice[i].keys));
  }
  if (!empty.empty()) {
    closing.push_back(
        fmt::format("No keys on disk yet: {}.", SomeOf(empty, shown)));
  }
  if (!in_full) closing.emplace_back("For levels and files, add --details.");
  if (!closing.empty()) section.lead.push_back({absl::StrJoin(closing, " ")});
}

}  // namespace aleph::bench
