#include "benchmarks/micro/rows.h"

#include <algorithm>
#include <stdexcept>

namespace aleph::micro {
namespace {

size_t current_repetition = 0;

void AddCase(const Row& like, Case added) {
  std::deque<Row>& rows = Rows();
  auto row = std::find_if(rows.begin(), rows.end(), [&](const Row& other) {
    return other.name == like.name;
  });
  if (row == rows.end()) row = rows.insert(row, like);
  if (row->kind != like.kind || row->items != like.items ||
      row->keys_per_item != like.keys_per_item) {
    throw std::logic_error("the cases of " + like.name + " cannot be paired");
  }
  row->cases.push_back(std::move(added));
}

void TimeCases(const Row& row, const std::vector<Case*>& cases,
               double seconds) {
  std::vector<Work> works;
  works.reserve(cases.size());
  for (const Case* one : cases) works.push_back(one->prepare());
  std::vector<measure::Samples> nanos;
  if (row.kind == Row::Kind::kSteady) {
    nanos = measure::TimeInTurns(works, seconds);
  } else {
    for (const double each : measure::TimeJobInTurns(works, row.items)) {
      nanos.push_back({each});
    }
  }
  for (size_t i = 0; i < cases.size(); ++i) {
    for (double& each : nanos[i]) {
      each /= row.keys_per_item;
      cases[i]->samples["ns"].push_back(each);
    }
    cases[i]->repetitions.push_back({{"ns", measure::Median(nanos[i])}});
  }
}

}  // namespace

void Row::Repeat(double seconds) {
  std::vector<Case*> chosen;
  for (Case& one : cases) {
    if (one.selected) chosen.push_back(&one);
  }
  current_repetition = chosen.front()->repetitions.size();
  std::rotate(chosen.begin(),
              chosen.begin() + current_repetition % chosen.size(),
              chosen.end());
  if (chosen.front()->prepare) return TimeCases(*this, chosen, seconds);
  for (Case* one : chosen) {
    one->repetitions.push_back(one->measure());
    for (const auto& [counter, value] : one->repetitions.back()) {
      one->samples[counter].push_back(value);
    }
  }
}

std::deque<Row>& Rows() {
  static std::deque<Row> rows;
  return rows;
}

std::vector<std::pair<std::string, std::string>>& Ratios() {
  static std::vector<std::pair<std::string, std::string>> ratios;
  return ratios;
}

void AddSteadyCase(const std::string& row, const std::string& subject,
                   Prepare prepare, size_t keys_per_item) {
  AddCase({row, Row::Kind::kSteady, 0, keys_per_item},
          {subject, std::move(prepare), nullptr});
}

void AddJobCase(const std::string& row, const std::string& subject,
                size_t items, Prepare prepare, size_t keys_per_item) {
  AddCase({row, Row::Kind::kJob, items, keys_per_item},
          {subject, std::move(prepare), nullptr});
}

void AddRepeatedCase(const std::string& row, const std::string& subject,
                     std::function<Counters()> measure) {
  AddCase({row, Row::Kind::kRepeated}, {subject, nullptr, std::move(measure)});
}

void AddExactCase(const std::string& row, const std::string& subject,
                  std::function<Counters()> measure) {
  AddCase({row, Row::Kind::kExact}, {subject, nullptr, std::move(measure)});
}

void AddRatio(const std::string& ours, const std::string& peer) {
  Ratios().emplace_back(ours, peer);
}

const measure::KeyList& PresentKeys(size_t count) {
  static measure::KeyList keys;
  keys.GenerateUpTo(measure::kPresent, count);
  return keys;
}

const measure::KeyList& AbsentKeys(size_t count) {
  static measure::KeyList keys;
  keys.GenerateUpTo(measure::kAbsent, count);
  return keys;
}

size_t Repetition() { return current_repetition; }

void RequireNoneLost(size_t lost, const std::string& subject) {
  if (lost != 0) {
    throw std::runtime_error(subject + " gave " + std::to_string(lost) +
                             " false negatives");
  }
}

}  // namespace aleph::micro
