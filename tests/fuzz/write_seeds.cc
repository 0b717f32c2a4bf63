// Usage: write_fuzz_seeds DIR
//
// Writes valid seed inputs for each fuzzer to DIR/<fuzzer>/. They are generated
// by the current code, so they cannot go out of date.

#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>

#include "aleph/filter.h"
#include "core/builder/block_builder.h"
#include "core/hash.h"
#include "core/scan/scan_builder.h"
#include "core/sealed/trailer.h"
#include "tests/fuzz/fuzz.h"

namespace aleph::internal {
namespace {

using Path = std::filesystem::path;

void WriteSeed(const Path& folder, std::string_view bytes) {
  static int number = 0;
  create_directories(folder);
  std::ofstream file(folder / std::to_string(number++), std::ios::binary);
  fuzz::Require(static_cast<bool>(file << bytes << std::flush),
                "a seed can be written to " + folder.string());
}

Filter Filled(Filter filter, size_t keys) {
  for (size_t i = 0; i < keys; ++i) filter.Insert(fuzz::Key(i));
  return filter;
}

// Options with so few slots and fingerprint bits that most entries become void.
RegimeOptions Tiny(Regime regime) {
  RegimeOptions options;
  options.regime = regime;
  options.fingerprint_bits = 2;
  options.initial_slots = 8;
  return options;
}

void WriteBlockSeed(const Path& folder, std::string_view block) {
  const Trailer trailer = ReadTrailer(block);
  std::string seed(reinterpret_cast<const char*>(&trailer), sizeof trailer);
  WriteSeed(folder,
            seed.append(block, 0, block.size() - TrailerBytes(trailer)));
}

void WriteBlockSeeds(const Path& folder, Layout layout) {
  for (const double rate : {0.5, 0.01, 1e-9}) {
    for (const size_t keys : {1, 100, 1500}) {
      BlockBuilder builder({rate, layout});
      for (size_t i = 0; i < keys; ++i) builder.Add(Hash(fuzz::Key(i)));
      WriteBlockSeed(folder, builder.Finish().bytes);
    }
  }
  // Just enough keys for the compact layout to write format version 1.
  BlockBuilder builder({0.5, layout});
  for (size_t i = 0; i < 17'000; ++i) builder.Add(Hash(fuzz::Key(i)));
  WriteBlockSeed(folder, builder.Finish().bytes);
  // Short fingerprints give a block with a wide list.
  WriteBlockSeed(
      folder, Filled(Filter(Tiny(Regime::kWidening)), 100).Seal(0.01, layout));
}

void WriteSavedFilterSeeds(const Path& folder) {
  for (const size_t keys : {0, 20, 300}) {
    WriteSeed(folder, Filled(Filter(0.01), keys).Save());
    for (const Regime regime : {Regime::kSacrifice, Regime::kFixedWidth,
                                Regime::kWidening, Regime::kPredictive}) {
      RegimeOptions options = Tiny(regime);
      if (regime == Regime::kPredictive) options.expected_keys = 100;
      WriteSeed(folder, Filled(Filter(options), keys).Save());
    }
  }
}

void WriteScanSeeds(const Path& folder) {
  for (const size_t count : {1, 70, 700}) {
    std::set<std::string> keys;
    std::string lines;
    while (keys.size() < count) {
      lines += *keys.insert(fuzz::Key(keys.size() * keys.size())).first + '\n';
    }
    WriteSeed(folder, lines);
    for (const double cap : {6.0, scan::kNoCap}) {
      scan::ScanBuilder builder([cap](auto, auto) { return cap; });
      for (const std::string& key : keys) builder.Add(key);
      const std::string filter = builder.Finish();
      WriteSeed(folder, filter);
      // Without its last key and index, for the fuzzer to add its own.
      const size_t tail = 1 + keys.rbegin()->size() + 4 * sizeof(scan::Field);
      WriteSeed(folder, filter.substr(0, filter.size() - tail));
    }
  }
}

void WriteOptionSeeds(const Path& folder) {
  for (const char* text :
       {"alephfilter", "alephfilter:10", "alephfilter:0.25",
        "alephfilter:10:auto", "{id=alephfilter;budget_bits_per_key=10}",
        "{id=alephfilter;write_as=ribbonfilter:10:1}",
        "{id=alephfilter;bits_per_key=6.5;layout=compact}",
        "{id=alephfilter;budget_bits_per_key=9;layout=ribbon}",
        "{id=alephfilter;rate=1e-4;layout=quotient;compact_from_level=-1}",
        "alephmemtable", "{id=alephmemtable;rate=0.001;wrapped=skip_list:4}",
        "{id=alephmemtable;wrapped={id=VectorRepFactory;count=8}}",
        "{id=alephmemtable;wrapped=prefix_hash:16}"}) {
    WriteSeed(folder, text);
  }
}

}  // namespace
}  // namespace aleph::internal

int main(int argc, char** argv) {
  namespace internal = aleph::internal;
  aleph::fuzz::Require(argc == 2, "usage: write_fuzz_seeds DIR");
  const internal::Path root = argv[1];
  internal::WriteBlockSeeds(root / "quotient", aleph::Layout::kQuotient);
  internal::WriteBlockSeeds(root / "compact", aleph::Layout::kCompact);
  internal::WriteSavedFilterSeeds(root / "saved_filter");
  internal::WriteScanSeeds(root / "scan");
  internal::WriteOptionSeeds(root / "options");
}
