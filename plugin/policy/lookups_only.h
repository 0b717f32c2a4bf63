// The reader and the builder for `prefixes=false`, under which a filter serves
// point lookups and never makes a seek skip its file.

#pragma once

#include <rocksdb/env.h>

#include <memory>
#include <utility>

#include "plugin/compat/builtin_block.h"
#include "plugin/compat/filter_bits.h"
#include "plugin/compat/forwarding_builder.h"
#include "plugin/log.h"
#include "plugin/policy/known_extractors.h"

namespace aleph::internal {

// Matches any probe that could be a prefix. Thread-safe.
class LookupsOnlyReader final : public rocks::FilterBitsReader {
 public:
  LookupsOnlyReader(std::unique_ptr<rocks::FilterBitsReader> inner,
                    std::shared_ptr<const KnownExtractors> extractors)
      : inner_(std::move(inner)), extractors_(std::move(extractors)) {}

  bool MayMatch(const rocks::Slice& probe) override {
    return inner_->MayMatch(probe) || extractors_->CouldBePrefix(probe);
  }

  // Only MultiGet asks in batches.
  void MayMatch(int count, rocks::Slice** keys, bool* results) override {
    inner_->MayMatch(count, keys, results);
  }

 private:
  const std::unique_ptr<rocks::FilterBitsReader> inner_;
  const std::shared_ptr<const KnownExtractors> extractors_;
};

// Once it has seen a prefix that the reader would take for a key, its blocks
// match everything. `extractors` and the logger must outlive it.
class LookupsOnlyBuilder final : public ForwardingBuilder {
 public:
  LookupsOnlyBuilder(std::unique_ptr<rocks::FilterBitsBuilder> inner,
                     const KnownExtractors& extractors, rocks::Logger* logger)
      : extractors_(extractors), logger_(logger) {
    inner_ = std::move(inner);
  }

  void AddKey(const rocks::Slice& key) override {
    Check(key);
    inner_->AddKey(key);
  }
#if ALEPH_HAS_ADD_KEY_AND_ALT
  void AddKeyAndAlt(const rocks::Slice& key, const rocks::Slice& alt) override {
    Check(key);
    inner_->AddKeyAndAlt(key, alt);
  }
#endif

  using ForwardingBuilder::Finish;
  rocks::Slice Finish(std::unique_ptr<const char[]>* buffer,
                      rocks::Status* status) override {
    const rocks::Slice block = inner_->Finish(buffer, status);
    if (!mistaken_) return block;
    // The inner builder keeps its keys until it has been asked this.
    inner_->MaybePostVerify(block).PermitUncheckedError();
    return kBuiltinMatchAll;
  }

  rocks::Status MaybePostVerify(const rocks::Slice& block) override {
    return mistaken_ ? rocks::Status::OK() : inner_->MaybePostVerify(block);
  }

 private:
  void Check(const rocks::Slice& key) {
    if (mistaken_ || !extractors_.MistakesPrefixOf(key)) return;
    mistaken_ = true;
    WriteLog(logger_, rocks::WARN_LEVEL,
             "[alephfilter] filter matches every key: prefixes=false, and this "
             "prefix extractor's results cannot be told from whole keys");
  }

  const KnownExtractors& extractors_;
  rocks::Logger* const logger_;
  bool mistaken_ = false;
};

}  // namespace aleph::internal
