#include "core/builder/recycling_output.h"

#include <cstring>
#include <utility>

namespace aleph::internal {

// Keeps 11/8 of the block's size in chunks: 8/7 because an eighth of each chunk
// is its link, times 6/5 so that recycled chunks arrive faster than the writer
// fills them.
RecyclingOutput::RecyclingOutput(const BlockPlan& plan, AppendFilter& table,
                                 MemorySource* memory)
    : BlockOutput(nullptr, 0),
      table_(table),
      front_bytes_(plan.FrontBytes()),
      window_bytes_(plan.max_claim_bytes + sizeof(Chunk)),
      kept_(table.SubsetFor(plan.LikelyBytes() * 11 / 8)),
      region_(memory) {
  front_ = region_.Allocate(front_bytes_ + window_bytes_);
  if (front_ != nullptr) window_ = front_ + front_bytes_;
  window_end_ = window_bytes_;
}

void RecyclingOutput::Recycle(uint64_t range) {
  table_.ForEachChunk(range, kept_, [&](char* memory) { Give(memory); });
}

void RecyclingOutput::Drain(size_t offset) {
  constexpr size_t kBytes = sizeof(Chunk::bytes);
  const char* from = window_;
  for (; window_begin_ + kBytes <= offset;
       window_begin_ += kBytes, from += kBytes) {
    if (free_ == nullptr && !out_of_memory_) {
      constexpr size_t kMore = 64;
      char* more = region_.Allocate(kMore * sizeof(Chunk));
      out_of_memory_ = more == nullptr;
      for (size_t i = 0; more != nullptr && i < kMore; ++i) {
        Give(more + i * sizeof(Chunk));
      }
    }
    if (out_of_memory_) continue;
    Chunk* chunk = std::exchange(free_, free_->next);
    std::memcpy(chunk->bytes.data(), from, kBytes);
    const size_t list = used_++ % kLists;
    (last_[list] == nullptr ? first_[list] : last_[list]->next) = chunk;
    last_[list] = chunk;
  }
  std::memmove(window_, from, offset - window_begin_);
  window_end_ = window_begin_ + window_bytes_;
}

char* RecyclingOutput::Gather(size_t tail_bytes, size_t size) {
  if (out_of_memory_) return nullptr;
  table_.FreeChunksOutside(kept_);
  buffer_.reset(new (std::nothrow) char[size]);
  if (buffer_ == nullptr) return nullptr;

  std::memcpy(buffer_.get(), front_, front_bytes_);
  char* out = buffer_.get() + front_bytes_;
  for (size_t i = 0; i < used_; ++i) {
    Chunk*& chunk = first_[i % kLists];
    std::memcpy(out, chunk->bytes.data(), sizeof chunk->bytes);
    out += sizeof chunk->bytes;
    chunk = chunk->next;
    __builtin_prefetch(chunk);
  }
  std::memcpy(out, window_, tail_bytes - window_begin_);
  return buffer_.get();
}

}  // namespace aleph::internal
