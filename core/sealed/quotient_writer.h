// Writes the layout that quotient_view.h reads.

#pragma once

#include "core/sealed/layout_writer.h"
#include "core/sealed/quotient_view.h"

namespace aleph::internal {

class QuotientWriter final : public LayoutWriter {
 public:
  // Cells are counted in single bytes. Many may share an entry.
  static constexpr size_t kMostPartCells = 255;

  static size_t ScratchBytes(const BlockPlan& /*plan*/) { return 0; }
  QuotientWriter(const BlockPlan& plan, BlockOutput& output, char* scratch);

  void Write(const uint64_t* cells, size_t count) override;
  void WriteMatchAll() override;
  size_t Finish(Trailer& trailer) override;

 private:
  struct Encode;

  // The least index byte that leaves `bytes` for the current part. Above 255
  // if there is none.
  uint64_t NextIndexByte(uint64_t bytes) const;
  uint64_t PartBytes(uint64_t next_index_byte) const;
  // Claims the current part, zeroed, and moves on to the next.
  char* Advance(uint64_t next_index_byte);

  QuotientShape shape_;
  uint8_t* index_;
  BlockOutput& output_;
  uint64_t part_ = 0;
  void (*encode_)(QuotientWriter*, const uint64_t*, size_t);
};

}  // namespace aleph::internal
