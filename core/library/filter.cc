#include "aleph/filter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/hash.h"
#include "core/library/counting_filter.h"
#include "core/library/saved_filter.h"
#include "core/library/seal_filter.h"

namespace aleph {

using internal::CountingFilter;

namespace {

// Hashes `keys` in batches, and calls use(hashes, count, offset) for each
// batch, where `offset` is the index of its first key.
template <typename Use>
void ForEachBatch(const std::string_view* keys, size_t count, const Use& use) {
  std::array<uint64_t, CountingFilter::kMaxBatch> hashes;
  for (size_t done = 0; done < count; done += hashes.size()) {
    const size_t size = std::min(count - done, hashes.size());
    for (size_t i = 0; i < size; ++i) {
      hashes[i] = internal::Hash(keys[done + i]);
    }
    use(hashes.data(), size, done);
  }
}

}  // namespace

class Filter::Impl : public CountingFilter {
 public:
  explicit Impl(CountingFilter filter) : CountingFilter(std::move(filter)) {}
};

Filter::Filter(double rate, uint64_t expected_keys)
    : Filter(std::make_unique<Impl>(CountingFilter(rate, expected_keys))) {}

Filter::Filter(const RegimeOptions& options)
    : Filter(std::make_unique<Impl>(CountingFilter(options))) {}

Filter::Filter(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Filter::Filter(Filter&& other) noexcept = default;
Filter& Filter::operator=(Filter&& other) noexcept = default;
Filter::~Filter() = default;

void Filter::Insert(std::string_view key) {
  impl_->Insert(internal::Hash(key));
}

void Filter::Insert(const std::string_view* keys, size_t count) {
  ForEachBatch(keys, count,
               [&](const uint64_t* hashes, size_t size, size_t /*offset*/) {
                 impl_->Insert(hashes, size);
               });
}

bool Filter::InsertIfAbsent(std::string_view key) {
  return impl_->InsertIfAbsent(internal::Hash(key));
}

bool Filter::MayContain(std::string_view key) const {
  return impl_->MayContain(internal::Hash(key));
}

void Filter::MayContain(const std::string_view* keys, size_t count,
                        bool* results) const {
  ForEachBatch(keys, count,
               [&](const uint64_t* hashes, size_t size, size_t offset) {
                 impl_->MayContain(hashes, size, results + offset);
               });
}

bool Filter::Remove(std::string_view key) {
  return impl_->Remove(internal::Hash(key));
}

bool Filter::Rejuvenate(std::string_view key) {
  return impl_->Rejuvenate(internal::Hash(key));
}

void Filter::Merge(const Filter& other) { impl_->Merge(*other.impl_); }
bool Filter::CheckedMerge(const Filter& other) {
  return impl_->Merge(*other.impl_);
}
bool Filter::Union(const Filter& other) { return impl_->Union(*other.impl_); }
void Filter::Expand() { impl_->Expand(); }
void Filter::Shrink() { impl_->Shrink(); }
uint64_t Filter::Count() const { return impl_->Count(); }
double Filter::ExpectedRate() const { return impl_->ExpectedRate(); }
size_t Filter::MemoryUsage() const { return impl_->MemoryUsage(); }
FilterStats Filter::Stats() const { return impl_->Stats(); }

std::string Filter::Seal(double rate, Layout layout) const {
  return internal::SealFilter(*impl_, rate, layout);
}

std::string Filter::Save() const { return internal::SaveFilter(*impl_); }

Filter Filter::Load(std::string_view bytes) {
  return Filter(std::make_unique<Impl>(internal::LoadFilter(bytes)));
}

void Filter::SaveTo(std::ostream& out) const {
  internal::SaveFilter(*impl_, out);
}

Filter Filter::LoadFrom(std::istream& in) {
  return Filter(std::make_unique<Impl>(internal::LoadFilter(in)));
}

}  // namespace aleph
