#include "db_bench_ext/data/table_tail.h"

#include <rocksdb/table.h>
#include <snappy.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <vector>

#include "core/hash.h"
#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/lists.h"
#include "plugin/scan/scan_property.h"

namespace aleph::bench {
namespace {

// Every block is followed by its compression type (1 byte), and a checksum of
// the block and that type (4 bytes).
constexpr size_t kBlockTrailerBytes = 5;

uint32_t BlockChecksum(uint64_t kind, std::string_view bytes) {
  switch (kind) {
    case rocksdb::kCRC32c:
      return StoredCrc(bytes);
    case rocksdb::kxxHash:
      return XXH32(bytes.data(), bytes.size(), 0);
    case rocksdb::kxxHash64:
      return XXH64(bytes.data(), bytes.size(), 0);
    // RocksDB mixes the last byte, the compression type, in separately. Here it
    // is always 0, which changes nothing.
    case rocksdb::kXXH3:
      return XXH3_64bits(bytes.data(), bytes.size() - 1);
    default:
      Fail("its kind of checksum, {}, is unknown", kind);
  }
}

// A block of keys ends with the offsets of its restart points, and then their
// number, whose top 4 bits are flags. Returns the entries before those.
Cursor EntriesOf(std::string_view block) {
  Cursor all(block);
  all.Bytes(block.size() - 4);
  const uint64_t offsets = all.Fixed(4) & 0x0fff'ffff;
  return Cursor(Cursor(block).Bytes(block.size() - 4 - 4 * offsets));
}

// An entry begins with three lengths: the bytes that its key has in common with
// the previous key, the rest of its key, and its value. The rest of the key and
// the value follow.
template <typename Use>
void ForEachEntry(std::string_view block, const Use& use) {
  std::string key;
  for (Cursor entries = EntriesOf(block); entries.Left() != 0;) {
    key = std::string(Cursor(key).Bytes(entries.Varint()));
    const uint64_t rest = entries.Varint();
    const uint64_t value = entries.Varint();
    key += entries.Bytes(rest);
    use(key, entries.Bytes(value));
  }
}

std::map<std::string, std::string> ValuesByKey(std::string_view block) {
  std::map<std::string, std::string> values;
  ForEachEntry(block, [&](const std::string& key, std::string_view value) {
    values[key] = value;
  });
  return values;
}

TableTail::FilterKind KindNamed(const std::string& name) {
  using Kind = TableTail::FilterKind;
  if (name == "fullfilter") return Kind::kFull;
  if (name == "partitionedfilter") return Kind::kPartitioned;
  return name == "filter" ? Kind::kPerBlock : Kind::kNone;
}

}  // namespace

TableTail::TableTail(const std::string& path)
    : file_(path, std::ios::binary | std::ios::ate) {
  if (!file_) Fail("{}", std::strerror(errno));
  file_bytes_ = file_.tellg();
  const uint64_t last = std::min<uint64_t>(file_bytes_, 8192);
  last_bytes_ = ReadBytes({file_bytes_ - last, last});

  for (const auto& [name, value] : ValuesByKey(ReadBlock(ReadFooter()))) {
    Cursor extent(value);
    const auto [kind, policy] = std::pair<std::string, std::string>(
        absl::StrSplit(name, absl::MaxSplits('.', 1)));
    if (KindNamed(kind) != FilterKind::kNone) {
      filter_ = ReadExtent(extent);
      filter_name_ = policy;
      filter_kind_ = KindNamed(kind);
    } else if (name == "rocksdb.properties") {
      const Extent where = ReadExtent(extent);
      properties_ = ValuesByKey(ReadBlock(where, /*verify=*/false));
      // Ingestion may overwrite this property after the checksum was computed,
      // so the checksum is verified only if the property is zero or absent.
      const std::string changed = Text("external_sst_file.global_seqno");
      if (changed.find_first_not_of('\0') == std::string::npos) {
        ReadBlock(where);
      }
    }
  }
  if (properties_.empty() && !legacy_index_) Fail("it has no table properties");
}

std::string TableTail::Text(const std::string& name) const {
  const auto found = properties_.find("rocksdb." + name);
  return found == properties_.end() ? "" : found->second;
}

uint64_t TableTail::ScanFilterBytes() const {
  const auto found = properties_.find(internal::kScanProperty);
  return found == properties_.end() ? 0 : found->second.size();
}

uint64_t TableTail::Number(const std::string& name) const {
  const std::string text = Text(name);
  return text.empty() ? 0 : Cursor(text).Varint();
}

uint64_t TableTail::Entries() {
  if (!properties_.empty() || !legacy_index_) return Number("num.entries");
  std::vector<Extent> blocks;
  ForEachEntry(ReadBlock(*legacy_index_),
               [&](const std::string&, std::string_view value) {
                 Cursor fields(value);
                 blocks.push_back(ReadExtent(fields));
               });
  // The last block is only partly full, so it stands for itself alone.
  constexpr size_t kSampledBlocks = 16;
  const auto count = [&](const Extent& block) {
    double entries = 0;
    ForEachEntry(ReadBlock(block), [&](auto&&...) { ++entries; });
    return entries;
  };
  if (blocks.empty()) return 0;
  double entries = count(blocks.back());
  const size_t full = blocks.size() - 1;
  const size_t samples = std::min(full, kSampledBlocks);
  for (size_t i = 0; i < samples; ++i) {
    entries += count(blocks[i * full / samples]) * full / samples;
  }
  return std::llround(entries);
}

uint64_t TableTail::FilterBytes() const {
  return properties_.empty() ? filter_.bytes : Number("filter.size");
}

void TableTail::ReadFilter(const std::function<void(std::string_view)>& use) {
  const std::string block = ReadBlock(filter_);
  if (filter_kind_ != FilterKind::kPartitioned) return use(block);

  // The block is an index of the partitions. From format_version 4 its values
  // are delta-encoded, and have no length. If an entry's key has bytes in
  // common with the previous key, its partition directly follows the previous
  // one, and its value is only the change in size, coded as 0, -1, 1, -2...
  const bool short_values = Number("index.value.is.delta.encoded") != 0;
  Extent extent = {};
  for (Cursor entries = EntriesOf(block); entries.Left() != 0;) {
    const bool has_common_bytes = entries.Varint() != 0;
    const uint64_t rest = entries.Varint();
    if (!short_values) entries.Varint();
    entries.Bytes(rest);
    if (short_values && has_common_bytes) {
      const uint64_t change = entries.Varint();
      extent = {extent.offset + extent.bytes + kBlockTrailerBytes,
                extent.bytes + (change % 2 == 0 ? change / 2 : ~(change / 2))};
    } else {
      extent = ReadExtent(entries);
    }
    use(ReadBlock(extent));
  }
}

TableTail::Extent TableTail::ReadExtent(Cursor& fields) {
  const uint64_t offset = fields.Varint();
  return {offset, fields.Varint()};
}

std::string TableTail::ReadBytes(Extent extent) {
  if (extent.offset > file_bytes_ ||
      extent.bytes > file_bytes_ - extent.offset) {
    throw Damaged("a block lies outside the file");
  }
  const uint64_t held_from = file_bytes_ - last_bytes_.size();
  if (extent.offset >= held_from) {
    return last_bytes_.substr(extent.offset - held_from, extent.bytes);
  }
  std::string bytes(extent.bytes, '\0');
  if (!file_.seekg(extent.offset).read(bytes.data(), bytes.size())) {
    Fail("reading failed at byte {}", extent.offset);
  }
  return bytes;
}

std::string TableTail::ReadBlock(Extent extent, bool verify) {
  extent.bytes = std::min(extent.bytes, file_bytes_);
  std::string block =
      ReadBytes({extent.offset, extent.bytes + kBlockTrailerBytes});
  Cursor fields(block);
  const std::string_view summed = fields.Bytes(extent.bytes + 1);
  uint32_t stored = fields.Fixed(4);
  // From format_version 6, a checksum also depends on a number from the footer
  // and on the block's offset.
  if (checksum_salt_ != 0) {
    stored -= checksum_salt_ ^ (extent.offset + (extent.offset >> 32));
  }
  if (verify && checksum_kind_ != rocksdb::kNoChecksum &&
      stored != BlockChecksum(checksum_kind_, summed)) {
    throw Damaged("a checksum is wrong");
  }
  const char compression = summed.back();
  block.resize(extent.bytes);
  if (compression == rocksdb::kNoCompression) return block;
  if (!legacy_index_) throw Damaged("a checksum is wrong");
  std::string plain;
  if (compression != rocksdb::kSnappyCompression ||
      !snappy::Uncompress(block.data(), block.size(), &plain)) {
    Fail("it is LevelDB's, and has a compression other than Snappy");
  }
  return plain;
}

// Returns where the metaindex is. The footer has 53 bytes:
//
//   kind of checksum (1)   40 bytes   format_version (4)   magic number (8)
//
// The 40 bytes begin with the metaindex's offset and size. From version 6 they
// begin with a marker, a checksum, a salt and the metaindex's size, 4 bytes
// each, and the metaindex lies just before the footer.
//
// LevelDB's footer, which is also that of version 0, has only the 40 bytes and
// another magic number. The index's offset and size follow the metaindex's.
TableTail::Extent TableTail::ReadFooter() {
  constexpr uint64_t kFooterBytes = 53;
  constexpr uint64_t kBlockBasedMagic = 0x88e2'41b7'85f4'cff7;
  constexpr uint64_t kLegacyMagic = 0xdb47'7524'8b80'fb57;
  constexpr uint64_t kPebbleMagic = 0xb3aa'9ff0'b3aa'9ff0;
  const uint64_t start = file_bytes_ - std::min(file_bytes_, kFooterBytes);
  const std::string footer = ReadBytes({start, kFooterBytes});
  Cursor fields(footer);
  checksum_kind_ = fields.Fixed(1);
  Cursor middle(fields.Bytes(40));
  const uint64_t version = fields.Fixed(4);
  const uint64_t magic = fields.Fixed(8);
  if (magic == kLegacyMagic) {
    Cursor extents(std::string_view(footer).substr(kFooterBytes - 48));
    const Extent metaindex = ReadExtent(extents);
    legacy_index_ = ReadExtent(extents);
    checksum_kind_ = rocksdb::kCRC32c;
    return metaindex;
  }
  if (magic == kPebbleMagic) {
    Fail("it is in one of Pebble's own formats, which RocksDB cannot read");
  }
  if (magic != kBlockBasedMagic) {
    Fail(
        "it does not end as a block-based table, the only kind that takes a "
        "filter policy");
  }
  if (version < 6) return ReadExtent(middle);
  middle.Bytes(8);
  checksum_salt_ = middle.Fixed(4);
  const uint64_t bytes = middle.Fixed(4);
  return {start - kBlockTrailerBytes - bytes, bytes};
}

}  // namespace aleph::bench
