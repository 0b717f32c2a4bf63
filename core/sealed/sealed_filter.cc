#include "aleph/sealed_filter.h"

#include "core/sealed/block_reader.h"

namespace aleph {

class SealedFilter::Impl : public internal::BlockReader {
 public:
  explicit Impl(std::string_view block) : BlockReader(block), bytes(block) {}

  const std::string_view bytes;
};

SealedFilter::SealedFilter(std::string_view bytes)
    : impl_(std::make_shared<Impl>(bytes)) {}

bool SealedFilter::Recognised() const {
  return impl_->Kind() != internal::BlockKind::kUnknown;
}

Integrity SealedFilter::Verify() const {
  const internal::Trailer trailer = internal::ReadTrailer(impl_->bytes);
  if (!Recognised() || trailer.kind == internal::BlockKind::kUnknown) {
    return Integrity::kDamaged;
  }
  // A block of no keys is only a trailer, and ReadTrailer() has verified the
  // trailer's own check value.
  if (internal::TrailerBytes(trailer) == impl_->bytes.size()) {
    return Integrity::kIntact;
  }
  if (trailer.has_checksum == 0) return Integrity::kNoChecksum;
  return internal::ChecksumHolds(impl_->bytes) ? Integrity::kIntact
                                               : Integrity::kDamaged;
}

bool SealedFilter::MayContain(std::string_view key) const {
  return impl_->MayContain(key);
}

void SealedFilter::MayContain(const std::string_view* keys, size_t count,
                              bool* results) const {
  impl_->MayContain(keys, count, results);
}

}  // namespace aleph
