#include "core/sealed/compact_view.h"

#include <array>

#include "core/kernels/portable.h"

namespace aleph::internal {

bool CompactView::Open(std::string_view body, const Trailer& trailer) {
  static constexpr std::array<char, 4> kTileZero{};
  const uint64_t base_bytes = CompactShape::BaseBytes(trailer);
  const uint64_t index_bytes = CompactShape::IndexBytes(trailer);
  shape_ = CompactShape::From(trailer);
  if (body.size() < index_bytes || shape_.columns == 0 ||
      shape_.columns > CompactShape::kMaxColumns) {
    return false;
  }
  first_tiles_ = base_bytes == 0 ? kTileZero.data() : body.data();
  first_rows_ = body.data() + base_bytes;
  tiles_ = body.data() + index_bytes;
  size_ = body.size() - index_bytes;
  tile_count_ = static_cast<uint32_t>(shape_.TilesIn(size_));
  may_be_cut_ = trailer.version == 2;
  const uint64_t reach = 16 * (shape_.columns + 1) +
                         PortableKernel::kParitiesReach - kMinTrailerBytes;
  quick_end_ = size_ - std::min(size_, reach);
  return may_be_cut_ || size_ % 8 == 0;
}

}  // namespace aleph::internal
