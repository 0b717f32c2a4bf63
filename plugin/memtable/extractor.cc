#include "plugin/memtable/extractor.h"

#include "plugin/compat/memtable_internals.h"

namespace aleph::internal {

Extractor::Extractor(const rocks::SliceTransform& transform, FamilyId family,
                     std::shared_ptr<OptionChanges> changes)
    : transform_(&transform),
      lengths_(LengthsOf(transform)),
      changes_(std::move(changes)),
      changes_at_birth_(changes_->count_.load()),
      family_(std::move(family)) {
  const std::lock_guard lock(changes_->mutex_);
  const Extractor*& newest = changes_->newest_[family_];
  if (newest != nullptr && !IsFreshAfter(*newest)) Retire();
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

// RocksDB copies a family's options, releases its mutex, and only then makes
// the next memtable. A SetOptions() in between leaves that memtable with the
// old extractor. That cannot have happened if there was none since the
// previous memtable was made, or just one whose new extractor this is.
bool Extractor::IsFreshAfter(const Extractor& previous) const {
  const uint64_t notes = changes_at_birth_ - previous.changes_at_birth_;
  if (transform_ == previous.transform_) return notes == 0;
  return notes == kPreparesPerSetOptions && !previous.retired_;
}

}  // namespace aleph::internal
