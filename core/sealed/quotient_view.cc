#include "core/sealed/quotient_view.h"

namespace aleph::internal {

bool QuotientView::Open(std::string_view body, const Trailer& trailer) {
  const uint64_t parts = trailer.parts;
  shape_ = QuotientShape::From(trailer);
  if (body.size() <= parts + 1 || shape_.bias < QuotientShape::kMinBias ||
      shape_.bias > QuotientShape::kMaxBias ||
      trailer.layout_byte > QuotientShape::kMaxUnitBits) {
    return false;
  }
  // A query may read up to 16 bytes past the parts, so the trailer must be that
  // long. A bias of at least kMinBias makes layout_word take 4 bytes of a
  // version 2 trailer, which is 3 more than its minimum.
  static_assert(kMinTrailerBytes + 3 >= 16);
  index_ = reinterpret_cast<const uint8_t*>(body.data());
  parts_ = body.data() + parts + 1;
  size_ = body.size() - parts - 1;
  return Start(parts) == size_;
}

}  // namespace aleph::internal
