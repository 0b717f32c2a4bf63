#include "plugin/memtable/extractor.h"

#include "plugin/compat/memtable_internals.h"

namespace aleph::internal {

Extractor::Extractor(const rocks::SliceTransform& transform, FamilyId family,
                     std::shared_ptr<OptionChanges> changes)
    : transform_(&transform),
      lengths_(LengthsOf(transform)),
      changes_(std::move(changes)),
      prepare_calls_at_creation_(changes_->prepare_calls_.load()),
      family_(std::move(family)) {
  const std::lock_guard lock(changes_->mutex_);
  const Extractor*& newest = changes_->newest_[family_];
  if (newest != nullptr && !IsKnownToBeCurrent(*newest)) Disable();
  newest = this;
}

Extractor::~Extractor() {
  const std::lock_guard lock(changes_->mutex_);
  const auto newest = changes_->newest_.find(family_);
  if (newest != changes_->newest_.end() && newest->second == this) {
    changes_->newest_.erase(newest);
  }
}

std::optional<Extractor::Lengths> Extractor::LengthsOf(
    const rocks::SliceTransform& transform) {
  const std::string_view name = transform.Name();
  if (name == "rocksdb.Noop") return Lengths{0, SIZE_MAX};
  size_t length = 0;
  if (!transform.FullLengthEnabled(&length)) return std::nullopt;
  if (name == "rocksdb.FixedPrefix") return Lengths{length, length};
  if (name == "rocksdb.CappedPrefix") return Lengths{0, length};
  return std::nullopt;
}

// Whether this is certainly the column family's current extractor. `previous`
// belongs to the family's previous memtable.
//
// RocksDB copies a family's options, releases the DB mutex, and only then
// creates the next memtable. A SetOptions() in between leaves that memtable
// with the old extractor. That is ruled out in two cases: there has been no
// SetOptions() since the previous memtable was created, or there has been
// exactly one and this is the extractor that it installed.
bool Extractor::IsKnownToBeCurrent(const Extractor& previous) const {
  const uint64_t calls =
      prepare_calls_at_creation_ - previous.prepare_calls_at_creation_;
  if (transform_ == previous.transform_) return calls == 0;
  return calls == kPreparesPerSetOptions && !previous.disabled_;
}

}  // namespace aleph::internal
