#include "plugin/policy/known_extractors.h"

#include <string>
#include <utility>

namespace aleph::internal {
namespace {

// Some extractors give prefixes that are outside their own domain, so a probe
// that is outside it could be one.
bool IsWholeKey(const rocks::SliceTransform& extractor,
                const rocks::Slice& probe) {
  if (!extractor.InDomain(probe)) return false;
  const rocks::Slice prefix = extractor.Transform(probe);
  return prefix.size() < probe.size() && extractor.InDomain(prefix) &&
         extractor.Transform(prefix) == prefix;
}

// RocksDB, too, takes two extractors of one name for the same.
std::string ExtractorName(const rocks::SliceTransform* extractor) {
  return extractor != nullptr ? extractor->AsString() : "nullptr";
}

}  // namespace

void KnownExtractors::Add(
    const std::shared_ptr<const rocks::SliceTransform>& extractor) {
  const std::string name = ExtractorName(extractor.get());
  const std::lock_guard lock(mutex_);
  for (const Node* node = list_.get(); node != nullptr;
       node = node->next.get()) {
    if (ExtractorName(node->extractor.get()) == name) return;
  }
  auto node = std::make_unique<Node>();
  node->extractor = extractor;
  node->next = std::move(list_);
  list_ = std::move(node);
  first_.store(list_.get(), std::memory_order_release);
}

bool KnownExtractors::CouldBePrefix(const rocks::Slice& probe) const {
  const Node* node = first_.load(std::memory_order_acquire);
  if (node == nullptr) return true;
  for (; node != nullptr; node = node->next.get()) {
    if (node->extractor != nullptr && !IsWholeKey(*node->extractor, probe)) {
      return true;
    }
  }
  return false;
}

bool KnownExtractors::MistakesPrefixOf(const rocks::Slice& key) const {
  for (const Node* node = first_.load(std::memory_order_acquire);
       node != nullptr; node = node->next.get()) {
    const rocks::SliceTransform* extractor = node->extractor.get();
    if (extractor != nullptr && extractor->InDomain(key) &&
        IsWholeKey(*extractor, extractor->Transform(key))) {
      return true;
    }
  }
  return false;
}

}  // namespace aleph::internal
