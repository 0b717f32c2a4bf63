// Checks the textbook quotient filter against its bound on the false-positive
// rate, and checks that aleph gives the same answers for the same fingerprints.

#include <random>

#include "benchmarks/study/baselines/quotient_filter.h"
#include "benchmarks/study/experiments.h"
#include "core/library/counting_filter.h"

namespace aleph::study {

void StudyQuotientFilter(const Effort& /*effort*/, Report& report) {
  constexpr int kQuotientBits = 14;
  constexpr int kRemainderBits = 6;
  constexpr int kFingerprintBits = kQuotientBits + kRemainderBits;
  constexpr int kFirstQuotientBits = 4;

  // aleph's filter starts with 16 slots. In the sacrifice regime it keeps the
  // same 20 bits of each hash as it grows.
  internal::CountingFilter ours(
      OptionsFor(Regime::kSacrifice, kFingerprintBits - kFirstQuotientBits,
                 1 << kFirstQuotientBits, 0.8));
  QuotientFilter textbook(kQuotientBits, kRemainderBits);
  std::mt19937_64 random(1);
  uint64_t disagreements = 0;

  for (const int load_percent : {25, 50, 75, 90}) {
    while (100 * (textbook.Count() + 1) <=
           load_percent * textbook.Slots().size()) {
      const uint64_t hash = random();
      textbook.Insert(hash);
      ours.Insert(hash);
    }
    // Every possible fingerprint is queried, so the rate is exact.
    double matched = 0;
    for (uint64_t fingerprint = 0; fingerprint < (1 << kFingerprintBits);
         ++fingerprint) {
      const uint64_t hash = (fingerprint << (64 - kFingerprintBits)) |
                            (random() >> kFingerprintBits);
      const bool answer = textbook.MayContain(hash);
      matched += answer ? 1 : 0;
      disagreements += ours.MayContain(hash) != answer ? 1 : 0;
    }
    // The rate is below the bound because some keys have equal fingerprints.
    // The number of such collisions has a Poisson distribution.
    const double bound = 1.0 * textbook.Count() / (1 << kFingerprintBits);
    const double collisions = bound * textbook.Count() / 2;
    report.Check(
        kBaseline, fmt::format("rate at {}% load, %", load_percent),
        100 * matched / (1 << kFingerprintBits),
        Rule::AtMost(100 * bound, 3)
            .AndNear(-100 * std::expm1(-bound),
                     100 * std::sqrt(collisions) / (1 << kFingerprintBits)));
  }
  report.Check(kAleph, "answers that differ, of 4 x 2^20", disagreements,
               Rule::Exactly(0));
  report.EndSection("The three-metadata-bit quotient filter");
}

}  // namespace aleph::study
