// Fuzzes the reader of the layout FUZZED_KIND, in both format versions. An
// input is the raw bytes of a Trailer struct followed by a body. They are made
// into a block with valid check values, so that mutations reach the layout's
// code.

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "core/hash.h"
#include "core/kernels/dispatch.h"
#include "core/sealed/block_reader.h"
#include "core/sealed/block_summary.h"
#include "tests/fuzz/fuzz.h"

namespace aleph::internal {
namespace {

using fuzz::Probes;
using fuzz::Require;

std::vector<bool> Answers(std::string_view block) {
  const BlockReader reader(block);
  const auto& keys = Probes();
  const auto batch = std::make_unique<bool[]>(keys.size());
  reader.MayContain(keys.data(), keys.size(), batch.get());

  std::vector<bool> answers;
  for (size_t i = 0; i < keys.size(); ++i) {
    answers.push_back(reader.MayContain(keys[i]));
    Require(answers.back() == batch[i], "a batch answers as single queries do");
  }
  // Also query both ends of the hash range, and 64 hashes that depend on the
  // input.
  answers.push_back(reader.MayContainHash(0));
  answers.push_back(reader.MayContainHash(~uint64_t{0}));
  const uint64_t stride = Hash(block);
  for (uint64_t i = 1; i <= 64; ++i) {
    answers.push_back(reader.MayContainHash(i * stride));
  }
  Require(reader.Kind() != BlockKind::kUnknown ||
              std::count(answers.begin(), answers.end(), false) == 0,
          "a block that is not understood matches everything");
  const BlockSummary summary = Summarize(block);
  Require((summary.version == 0) == (reader.Kind() == BlockKind::kUnknown) &&
              summary.rate >= 0 && summary.rate <= 1,
          "what can be read has a summary");
  return answers;
}

void QueryOnEveryKernel(std::string_view block) {
  static const Cpu kCpu = DetectCpu();
  const std::vector<bool> expected = Answers(block);
  for (const KernelInfo& info : AllKernels::kInfo) {
    if (const auto kernel = KernelNamed(info.name, kCpu)) {
      ForceKernel(*kernel);
      Require(Answers(block) == expected, "every kernel answers alike");
    }
  }
}

void FuzzBlock(std::string_view input) {
  // The unmodified input exercises the trailer's own checks.
  Answers(input);

  Trailer trailer;
  if (input.size() < sizeof trailer) return;
  std::memcpy(&trailer, input.data(), sizeof trailer);
  trailer.kind = BlockKind::FUZZED_KIND;
  trailer.version = 2 - trailer.version % 2;
  trailer.has_checksum = trailer.version == 2 ? trailer.has_checksum % 2 : 0;
  input.remove_prefix(sizeof trailer);

  // The buffer has the block's exact size, so that AddressSanitizer catches a
  // read past either end.
  std::vector<char> block(input.size() + TrailerBytes(trailer));
  input.copy(block.data(), input.size());
  WriteTrailer(trailer, block.data(), block.size());
  const std::string_view bytes(block.data(), block.size());
  QueryOnEveryKernel(bytes);
  const SealedFilter filter(bytes);
  Require(
      !filter.Recognised() || filter.Verify() == (trailer.has_checksum != 0
                                                      ? Integrity::kIntact
                                                      : Integrity::kNoChecksum),
      "a checksum holds if there is one");
}

}  // namespace
}  // namespace aleph::internal

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  aleph::internal::FuzzBlock({data, size});
  return 0;
}
