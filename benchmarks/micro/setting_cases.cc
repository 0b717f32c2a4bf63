// Sizes at settings other than the usual 1M keys and 10 bits per key: small
// blocks, few bits per key, and the builder's peak memory from 2 to 20 bits.

#include <algorithm>
#include <string>

#include "benchmarks/micro/cases.h"
#include "benchmarks/micro/sst_subjects.h"
#include "benchmarks/support/measure.h"

namespace aleph::micro {
namespace {

// The mean size and rate of blocks that have from 0.75 to 1.25 times `keys`.
Counters MeanSpace(const Subject& subject, int bits_per_key, size_t keys) {
  const size_t blocks = std::clamp<size_t>(400'000 / keys, 5, 400);
  const size_t queries_each = 2'000'000 / blocks;
  const measure::KeyList& list = PresentKeys(blocks * keys * 5 / 4);
  const measure::Policy policy = subject.MakePolicy(bits_per_key);
  const auto builder = policy.NewBuilder();
  size_t begin = 0;
  size_t bytes = 0;
  size_t matched = 0;
  for (size_t i = 0; i < blocks; ++i) {
    const size_t end = begin + keys * (3 * blocks + 2 * i + 1) / (4 * blocks);
    const measure::Block block = policy.Build(*builder, list, begin, end);
    const auto reader = policy.NewReader(block.bytes);
    RequireNoneLost(measure::CountFalseNegatives(*reader, list, begin, end),
                    subject.name);
    matched += measure::CountFalsePositives(*reader, i * queries_each,
                                            (i + 1) * queries_each);
    bytes += block.bytes.size();
    begin = end;
  }
  return {{"bits/key", 8 * Ratio(bytes, begin)},
          {"rate %", 100 * Ratio(matched, blocks * queries_each)}};
}

const Registration kSettingCases([] {
  for (const Subject& subject : kSubjects) {
    for (const size_t keys : {50, 100, 200, 800, 3500, 10'000, 22'000}) {
      AddExactCase("small/" + std::to_string(keys), subject.name,
                   [=] { return MeanSpace(subject, 10, keys); });
    }
    for (const int bits : {2, 3, 4, 5, 6, 7, 8}) {
      for (const size_t keys : {50, 800, 100'000}) {
        AddExactCase(
            "few/" + std::to_string(bits) + "bits/" + std::to_string(keys),
            subject.name, [=] { return MeanSpace(subject, bits, keys); });
      }
    }
  }
  for (const Subject& subject : {kBloom, kAleph, kCompact}) {
    for (const int bits : {2, 4, 6, 8, 9, 10, 11, 14, 20}) {
      // aleph's table is fullest just before it expands and emptiest just
      // after. These counts lie on both sides of 2^20.
      for (const size_t keys : {1'000'000, 1'050'000}) {
        AddExactCase(
            "peak/" + std::to_string(bits) + "bits/" + std::to_string(keys),
            subject.name, [=] {
              const size_t peak =
                  BuilderPeakBytes(subject.MakePolicy(bits), keys);
              return Counters{{"B/key", Ratio(peak, keys)}};
            });
      }
    }
  }
});

}  // namespace
}  // namespace aleph::micro
