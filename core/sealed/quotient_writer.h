// Writes the layout that quotient_view.h reads.

#pragma once

#include "core/sealed/layout_writer.h"
#include "core/sealed/quotient_view.h"

namespace aleph::internal {

class QuotientWriter final : public LayoutWriter {
 public:
  // The cap on a part's cells, because Encode counts them in single bytes. It
  // exceeds QuotientShape::kMaxEntries because many cells may become one entry.
  static constexpr size_t kMaxPartCells = 255;

  static size_t ScratchBytes(const BlockPlan& /*plan*/) { return 0; }
  QuotientWriter(const BlockPlan& plan, BlockOutput& output, char* scratch);

  void Write(const uint64_t* cells, size_t count) override;
  void WriteMatchAll() override;
  size_t Finish(Trailer& trailer) override;

 private:
  struct Encode;

  // The lowest index byte for the next part that leaves `bytes` bytes for the
  // current one. Above 255 if no index byte does.
  uint64_t NextIndexByte(uint64_t bytes) const;
  uint64_t PartBytes(uint64_t next_index_byte) const;
  // Returns the zeroed memory of the current part, and moves on to the next
  // part.
  char* Advance(uint64_t next_index_byte);

  QuotientShape shape_;
  uint8_t* index_;
  BlockOutput& output_;
  uint64_t part_ = 0;
  void (*encode_)(QuotientWriter*, const uint64_t*, size_t);
};

}  // namespace aleph::internal
