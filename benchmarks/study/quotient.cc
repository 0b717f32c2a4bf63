// The textbook quotient filter's rate bound, and aleph against it on the same
// fingerprints.

#include <random>

#include "benchmarks/study/baselines/quotient_filter.h"
#include "benchmarks/study/experiments.h"
#include "core/library/counting_filter.h"

namespace aleph::study {

void StudyQuotientFilter(const Effort& /*effort*/, Report& report) {
  constexpr int kQuotientBits = 14;
  constexpr int kRemainderBits = 6;
  constexpr int kPrintBits = kQuotientBits + kRemainderBits;
  constexpr int kFirstQuotientBits = 4;

  // Ours starts small, and keeps the length of its fingerprints as it grows.
  internal::CountingFilter ours(OptionsFor(Regime::kSacrifice,
                                           kPrintBits - kFirstQuotientBits,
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
    for (uint64_t print = 0; print < (1 << kPrintBits); ++print) {
      const uint64_t hash =
          (print << (64 - kPrintBits)) | (random() >> kPrintBits);
      const bool answer = textbook.MayContain(hash);
      matched += answer ? 1 : 0;
      disagreements += ours.MayContain(hash) != answer ? 1 : 0;
    }
    // Keys with equal fingerprints, a Poisson count, keep it under the bound.
    const double bound = 1.0 * textbook.Count() / (1 << kPrintBits);
    const double collisions = bound * textbook.Count() / 2;
    report.Check(kBaseline, fmt::format("rate at {}% load, %", load_percent),
                 100 * matched / (1 << kPrintBits),
                 Rule::AtMost(100 * bound, 3)
                     .AndNear(-100 * std::expm1(-bound),
                              100 * std::sqrt(collisions) / (1 << kPrintBits)));
  }
  report.Check(kAleph, "answers that differ, of 4 x 2^20", disagreements,
               Rule::Exactly(0));
  report.EndSection("The three-metadata-bit quotient filter");
}

}  // namespace aleph::study
