// Keeps a block in the table's own memory while it is being sealed, so that the
// two are never allocated side by side.
//
// A pocket's chunks are dead once it has been read. Those in a chosen share of
// the table's allocations take the bytes that the writer has finished. At the
// end the other allocations are freed, and only then is the block's own made.

#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>

#include "core/builder/append_filter.h"
#include "core/sealed/block_output.h"
#include "core/sealed/layout_writer.h"
#include "core/table/region.h"

namespace aleph::internal {

class RecyclingOutput final : public BlockOutput {
 public:
  // Uses up `table`: it can only be destroyed afterwards, and not before this.
  RecyclingOutput(const BlockPlan& plan, AppendFilter& table,
                  MemorySource* memory);

  // False if there was no memory to work in; then call nothing else.
  bool Ready() const { return front_ != nullptr; }

  // Takes over the chunks of a pocket that has been read.
  void Recycle(uint64_t range);

  char* Gather(size_t tail_bytes, size_t size) override;
  // What Gather() returned.
  std::unique_ptr<char[]> TakeBuffer() { return std::move(buffer_); }

 private:
  struct Chunk {
    Chunk* next;
    std::array<char, LogStore::kChunkBytes - sizeof(void*)> bytes;
  };
  // Chunks go to these lists in turn. Reading one list would wait for memory at
  // every link.
  static constexpr size_t kLists = 16;

  void Drain(size_t offset) override;
  void Give(char* memory) {
    auto* chunk = new (memory) Chunk;
    chunk->next = free_;
    free_ = chunk;
  }

  AppendFilter& table_;
  const size_t front_bytes_;
  const size_t window_bytes_;
  const ChunkPool::Share kept_;
  Region region_;
  Chunk* free_ = nullptr;
  size_t used_ = 0;
  std::array<Chunk*, kLists> first_{};
  std::array<Chunk*, kLists> last_{};
  bool out_of_memory_ = false;
  std::unique_ptr<char[]> buffer_;
};

}  // namespace aleph::internal
