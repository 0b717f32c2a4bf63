#include "benchmarks/support/paired_timer.h"

#include <algorithm>

namespace aleph::measure {
namespace {

constexpr double kTurnSeconds = 1e-3;

// Gives every candidate the same items in each round.
class Rounds {
 public:
  explicit Rounds(const std::vector<Work>& candidates)
      : candidates_(candidates) {}

  // Returns each candidate's seconds for the next `items`.
  std::vector<double> Run(size_t items) {
    std::vector<double> seconds =
        TimeRound(candidates_.size(), round_++,
                  [&](size_t i) { candidates_[i](done_, done_ + items); });
    done_ += items;
    return seconds;
  }

  size_t ItemsDone() const { return done_; }

 private:
  const std::vector<Work>& candidates_;
  size_t round_ = 0;
  size_t done_ = 0;
};

}  // namespace

std::vector<double> TimeRound(size_t count, size_t round,
                              const std::function<void(size_t)>& turn,
                              double (*clock)()) {
  std::vector<double> seconds(count);
  for (size_t place = 0; place < count; ++place) {
    // A turn finds the CPU caches as the previous turn left them, so each
    // candidate's predecessor changes too: 012 120 201, then 021 102 210.
    const bool backwards = round / count % 2 == 1;
    const size_t i = (round + (backwards ? count - place : place)) % count;
    const double start = clock();
    turn(i);
    seconds[i] = clock() - start;
  }
  return seconds;
}

std::vector<Samples> TimeInTurns(const std::vector<Work>& candidates,
                                 double seconds) {
  constexpr size_t kFewestRounds = 6;
  std::vector<Samples> nanos(candidates.size());
  if (candidates.empty()) return nanos;
  Rounds rounds(candidates);
  rounds.Run(1);  // One-time costs must not decide the length of a turn.
  size_t items = 1;
  while (Mean(rounds.Run(items)) < 0.7 * kTurnSeconds) items *= 2;

  for (double spent = 0; spent < seconds || nanos[0].size() < kFewestRounds;) {
    const std::vector<double> turns = rounds.Run(items);
    for (size_t i = 0; i < turns.size(); ++i) {
      nanos[i].push_back(turns[i] * 1e9 / items);
    }
    spent += Mean(turns);
  }
  return nanos;
}

std::vector<double> TimeJobInTurns(const std::vector<Work>& candidates,
                                   size_t items) {
  std::vector<double> nanos(candidates.size());
  if (candidates.empty()) return nanos;
  Rounds rounds(candidates);
  for (size_t each = 1; rounds.ItemsDone() < items;) {
    const std::vector<double> turns =
        rounds.Run(std::min(each, items - rounds.ItemsDone()));
    for (size_t i = 0; i < turns.size(); ++i) {
      nanos[i] += turns[i] * 1e9 / items;
    }
    if (Mean(turns) < 0.7 * kTurnSeconds) each *= 2;
    if (Mean(turns) > 2 * kTurnSeconds) each -= each / 2;
  }
  return nanos;
}

}  // namespace aleph::measure
