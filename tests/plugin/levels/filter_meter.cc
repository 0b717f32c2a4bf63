#include "tests/plugin/levels/filter_meter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "core/bits.h"
#include "core/sealed/block_summary.h"
#include "core/sealed/trailer.h"
#include "plugin/inspect/filter_blocks.h"
#include "plugin/policy/block_format.h"

namespace aleph::test {
namespace {

// `bloomfilter:10` writes whole cache lines and then 5 bytes of metadata. Each
// key sets 6 bits of one line.
constexpr double kBloomBitsPerKey = 10;
constexpr double kLineBits = 512;
constexpr double kBloomMetadataBytes = 5;
constexpr int kProbes = 6;

double BloomLines(double keys) {
  return std::ceil(keys * kBloomBitsPerKey / kLineBits);
}

// The expected false-positive rate of Bloom's block for `keys` keys. The usual
// formulas are for large blocks, and RocksDB's own gives a block of 50 keys a
// rate that is 12% too high. This one is exact for any size, and shares
// nothing with the model by which the policy chooses its rates.
double BloomBlockRate(double keys) {
  // The chance that n given bits of a line are all clear, for each n. A key
  // sets one of them if it falls in that line and not all of its probes miss.
  std::array<double, kProbes + 1> chance{};
  for (int n = 0; n <= kProbes; ++n) {
    const double sets_one = 1 - std::pow(1 - n / kLineBits, kProbes);
    chance[n] = std::pow(1 - sets_one / BloomLines(keys), keys);
  }
  // Each round adds the condition that one more probe of the lookup finds a set
  // bit. That probe must avoid the n clear bits, and its own bit must not be
  // clear as well.
  for (int probe = 1; probe <= kProbes; ++probe) {
    for (int n = 0; n <= kProbes - probe; ++n) {
      chance[n] = (1 - n / kLineBits) * (chance[n] - chance[n + 1]);
    }
  }
  return chance[0];
}

// The figures of one file, for a lookup in its key range. They are all 0 if the
// file has no filter.
Figures ReadFilter(const std::string& path, const rocksdb::Options& options) {
  std::vector<internal::BlockSummary> blocks;
  rocksdb::TableProperties properties;
  const rocksdb::Status status = internal::VisitFilterBlocks(
      path, options,
      [&](std::string_view block) {
        auto& summary = blocks.emplace_back(internal::Summarize(block));
        if (internal::HasAlephMagic(block)) return;
        // RocksDB's partitions of one file all have the same bits per key.
        summary.keys = block.size();
        summary.rate = internal::RateOf(block);
      },
      &properties);
  if (!status.ok()) throw std::runtime_error(status.ToString());

  Figures file;
  file.keys = static_cast<double>(properties.num_filter_entries);
  file.filter_bytes = static_cast<double>(properties.filter_size);
  // A file stores only the sum of its partitions' keys, so their summaries
  // divide that sum among them. Bloom is taken to have the same partitions.
  const auto estimated_keys = [](const internal::BlockSummary& block) {
    return std::max(static_cast<double>(block.keys), 1.0);
  };
  double estimated_sum = 0;
  for (const auto& block : blocks) {
    estimated_sum += estimated_keys(block);
  }
  for (const auto& block : blocks) {
    const double fraction = estimated_keys(block) / estimated_sum;
    const double keys = fraction * file.keys;
    file.bloom_bytes += BloomLines(keys) * kLineBits / 8 + kBloomMetadataBytes;
    file.asked += fraction;
    file.wasted += fraction * block.rate;
    file.bloom_wasted += fraction * BloomBlockRate(keys);
  }
  return file;
}

}  // namespace

Figures& Figures::operator+=(const Figures& other) {
  moments += other.moments;
  keys += other.keys;
  filter_bytes += other.filter_bytes;
  bloom_bytes += other.bloom_bytes;
  asked += other.asked;
  wasted += other.wasted;
  bloom_wasted += other.bloom_wasted;
  return *this;
}

Figures FilterMeter::Measure(tree::Tree& tree,
                             rocksdb::ColumnFamilyHandle* family,
                             uint64_t written) {
  if (written < absent_keys_.size()) absent_keys_.clear();
  const size_t sorted = absent_keys_.size();
  for (uint64_t i = sorted; i < written; ++i) {
    absent_keys_.push_back(PositionOf(tree.Absent(i)));
  }
  const auto first_new = absent_keys_.begin() + sorted;
  std::sort(first_new, absent_keys_.end());
  std::inplace_merge(absent_keys_.begin(), first_new, absent_keys_.end());

  Figures figures;
  figures.moments = 1;
  rocksdb::ColumnFamilyMetaData metadata;
  // A compaction that is running must not delete a file before it is read.
  tree.db().DisableFileDeletions().PermitUncheckedError();
  tree.db().GetColumnFamilyMetaData(family, &metadata);
  for (const auto& level : metadata.levels) {
    for (const auto& file : level.files) {
      const auto [known, is_new] = files_.try_emplace(file.file_number);
      if (is_new) {
        known->second =
            ReadFilter(file.db_path + file.name, tree.db().GetOptions(family));
      }
      Figures weighted = known->second;
      const double fraction = FractionOfLookupsIn(file);
      weighted.asked *= fraction;
      weighted.wasted *= fraction;
      weighted.bloom_wasted *= fraction;
      figures += weighted;
    }
  }
  tree.db().EnableFileDeletions().PermitUncheckedError();
  return figures;
}

FilterMeter::Position FilterMeter::PositionOf(const std::string& key) {
  std::array<char, tree::kKeyBytes> bytes{};
  key.copy(bytes.data(), bytes.size());
  return {__builtin_bswap64(internal::Load<uint64_t>(bytes.data())),
          __builtin_bswap32(internal::Load<uint32_t>(bytes.data() + 8))};
}

double FilterMeter::FractionOfLookupsIn(
    const rocksdb::SstFileMetaData& file) const {
  Position first = PositionOf(file.smallestkey);
  Position last = PositionOf(file.largestkey);
  if (last < first) std::swap(first, last);  // The reverse comparator.
  const auto inside =
      std::upper_bound(absent_keys_.begin(), absent_keys_.end(), last) -
      std::lower_bound(absent_keys_.begin(), absent_keys_.end(), first);
  return static_cast<double>(inside) / static_cast<double>(absent_keys_.size());
}

}  // namespace aleph::test
