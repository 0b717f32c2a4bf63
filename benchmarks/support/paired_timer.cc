#include "benchmarks/support/paired_timer.h"

#include <algorithm>

#include "benchmarks/support/cpu_time.h"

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
    const size_t count = candidates_.size();
    std::vector<double> seconds(count);
    // A turn starts with the caches as the one before left them, so neighbours
    // change too: 012 120 201, then backwards, 021 102 210.
    const bool backwards = round_ / count % 2 == 1;
    for (size_t turn = 0; turn < count; ++turn) {
      const size_t i = (round_ + (backwards ? count - turn : turn)) % count;
      const double start = ThreadCpuSeconds();
      candidates_[i](done_, done_ + items);
      seconds[i] = ThreadCpuSeconds() - start;
    }
    ++round_;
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

std::vector<Samples> TimeInTurns(const std::vector<Work>& candidates,
                                 double seconds, size_t fewest_rounds) {
  std::vector<Samples> nanos(candidates.size());
  if (candidates.empty()) return nanos;
  Rounds rounds(candidates);
  rounds.Run(1);  // What happens only once must not size the turns.
  size_t items = 1;
  while (Mean(rounds.Run(items)) < 0.7 * kTurnSeconds) items *= 2;

  for (double spent = 0; spent < seconds || nanos[0].size() < fewest_rounds;) {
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
