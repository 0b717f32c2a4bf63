// A BlockOutput that stores a block in the table's own memory while the table
// is being sealed, so that the whole table and the whole block are never
// allocated at the same time.
//
// Once a pocket has been read, its chunks are not needed again. Those in a
// chosen subset of the table's allocations are reused for the bytes that the
// writer has finished. At the end the other allocations are freed, and only
// then is the block's buffer allocated and filled.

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
  // Overwrites the memory of `table`, which must outlive this object and can
  // only be destroyed afterwards.
  RecyclingOutput(const BlockPlan& plan, AppendFilter& table,
                  MemorySource* memory);

  // False if the constructor ran out of memory. Call nothing else in that case.
  bool Ready() const { return front_ != nullptr; }

  // Takes over the chunks of a pocket that has been read.
  void Recycle(uint64_t range);

  char* Gather(size_t tail_bytes, size_t size) override;
  // Transfers ownership of the buffer that Gather() returned.
  std::unique_ptr<char[]> TakeBuffer() { return std::move(buffer_); }

 private:
  struct Chunk {
    Chunk* next;
    std::array<char, LogStore::kChunkBytes - sizeof(void*)> bytes;
  };
  // Filled chunks are appended to kLists linked lists in rotation, so that
  // Gather() can prefetch ahead. With a single list it would stall on a cache
  // miss at every chunk.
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
  const ChunkPool::Subset kept_;
  Region region_;
  Chunk* free_ = nullptr;
  size_t used_ = 0;
  std::array<Chunk*, kLists> first_{};
  std::array<Chunk*, kLists> last_{};
  bool out_of_memory_ = false;
  std::unique_ptr<char[]> buffer_;
};

}  // namespace aleph::internal
