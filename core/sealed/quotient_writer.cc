#include "core/sealed/quotient_writer.h"

#include "core/kernels/dispatch.h"

namespace aleph::internal {

struct QuotientWriter::Encode {
  template <typename Kernel>
  ALEPH_INLINE static void Run(QuotientWriter* writer, const uint64_t* cells,
                               size_t count) {
    const uint64_t bits =
        writer->shape_.RemainderBits(writer->index_[writer->part_]);

    // A counting sort by bucket. Multiplying eight one-byte counters by
    // 0x0101... leaves in each byte the sum of those up to it: 2 0 1 3 gives
    // 2 2 3 6, and a shift by one byte then gives the buckets' starts, 0 2 2 3.
    std::array<uint8_t, 64> next{};
    std::array<uint8_t, kMaxPartCells> ranks;
    for (size_t i = 0; i < count; ++i) {
      ranks[i] = next[QuotientView::Bucket(cells[i])]++;
    }
    uint64_t before = 0;
    for (size_t i = 0; i < next.size(); i += 8) {
      char* counters = reinterpret_cast<char*>(&next[i]);
      const uint64_t sums = (Load<uint64_t>(counters) + before) * kEachByte;
      Put(counters, sums << 8 | before);
      before = sums >> 56;
    }
    std::array<uint64_t, kMaxPartCells> sorted;
    for (size_t i = 0; i < count; ++i) {
      sorted[next[QuotientView::Bucket(cells[i])] + ranks[i]] =
          cells[i] >> (64 - QuotientShape::kBucketBits - bits);
    }

    // Drop repeated entries that are adjacent. That catches most repeats,
    // without sorting within each bucket.
    size_t entries = 0;
    uint64_t previous = kAllBits;
    for (size_t i = 0; i < count; ++i) {
      const uint64_t entry = sorted[i];
      sorted[entries] = entry;
      entries += entry != previous ? 1 : 0;
      previous = entry;
    }

    const uint64_t next_index_byte =
        writer->NextIndexByte(8 + CeilDiv(entries * (bits + 1), 8));
    if (next_index_byte > 255 || entries > QuotientShape::kMaxEntries) {
      writer->WriteMatchAll();
      return;
    }
    const uint64_t bytes = writer->PartBytes(next_index_byte);
    char* part = writer->Advance(next_index_byte);
    char* end = part + bytes;

    // The first entry's remainder is the last in the part, so go backwards.
    char* out = end - CeilDiv(entries * bits, 8);
    uint64_t pending = 0;
    uint64_t pending_bits = -(entries * bits) % 8;
    uint64_t occupied = 0;
    __uint128_t run_ends = 0;
    for (size_t i = entries; i-- > 0;) {
      const uint64_t with_bucket = occupied | uint64_t{1}
                                                  << (sorted[i] >> bits);
      run_ends = 2 * run_ends + (with_bucket != occupied ? 1 : 0);
      occupied = with_bucket;
      pending |= (sorted[i] & LowBits(bits)) << pending_bits;
      pending_bits += bits;
      Put(out, pending);
      out += pending_bits / 8;
      pending >>= pending_bits & ~uint64_t{7};
      pending_bits %= 8;
    }
    Put(part, occupied);
    Put(part + 8, Load<__uint128_t>(part + 8) | run_ends);
  }
};

QuotientWriter::QuotientWriter(const BlockPlan& plan, BlockOutput& output,
                               char* /*scratch*/)
    : shape_(QuotientShape::From(plan.trailer)),
      index_(reinterpret_cast<uint8_t*>(output.Front() +
                                        size_t{8} * plan.trailer.wide)),
      output_(output),
      encode_(Dispatch<Encode>()) {
  index_[0] = static_cast<uint8_t>(shape_.OnTime());
}

void QuotientWriter::Write(const uint64_t* cells, size_t count) {
  encode_(this, cells, count);
}

void QuotientWriter::WriteMatchAll() {
  // Every bucket is occupied, and no run ever ends.
  Put(Advance(NextIndexByte(16)), kAllBits);
}

size_t QuotientWriter::Finish(Trailer& /*trailer*/) {
  return shape_.Start(part_, index_[part_]);
}

uint64_t QuotientWriter::NextIndexByte(uint64_t bytes) const {
  const uint64_t reach = (uint64_t{index_[part_]} << shape_.unit_bits) + bytes;
  return reach <= shape_.stride
             ? 0
             : CeilDiv(reach - shape_.stride, uint64_t{1} << shape_.unit_bits);
}

uint64_t QuotientWriter::PartBytes(uint64_t next_index_byte) const {
  return shape_.Start(part_ + 1, next_index_byte) -
         shape_.Start(part_, index_[part_]);
}

char* QuotientWriter::Advance(uint64_t next_index_byte) {
  // Claim 16 extra bytes, because Encode ORs the run-end bits in as one 128-bit
  // word.
  const uint64_t bytes = PartBytes(next_index_byte) + 16;
  char* part = output_.Claim(shape_.Start(part_, index_[part_]), bytes);
  index_[++part_] = static_cast<uint8_t>(next_index_byte);
  std::memset(part, 0, bytes);
  return part;
}

}  // namespace aleph::internal
