#include "benchmarks/support/policy.h"

#include <rocksdb/convenience.h>
#include <rocksdb/options.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "aleph/rocksdb.h"
#include "benchmarks/support/policy_text.h"

namespace aleph::measure {
namespace {

// The Ribbon policy writes a Bloom filter where that is smaller, which can
// happen below this many keys. With a format_version under 5 it always does.
constexpr size_t kFewestRibbonKeys = 1024;

}  // namespace

const char* NameOf(BlockFormat format) {
  switch (format) {
    case BlockFormat::kEmpty:
      return "empty";
    case BlockFormat::kMatchAll:
      return "match-all";
    case BlockFormat::kBloom:
      return "bloom";
    case BlockFormat::kRibbon:
      return "ribbon";
    case BlockFormat::kAlephQuotient:
      return "aleph";
    case BlockFormat::kAlephCompact:
      return "aleph-compact";
    case BlockFormat::kUnknown:
      break;
  }
  return "unknown";
}

Policy::Policy(std::string spec, rocksdb::BlockBasedTableOptions table_options)
    : spec_(std::move(spec)),
      formats_(ParsePolicy(spec_).formats),
      table_options_(std::move(table_options)) {
  rocksdb::Status status = RegisterPlugin();
  if (!status.ok()) Fail(status.ToString());

  rocksdb::ConfigOptions config;
  config.ignore_unsupported_options = false;
  auto& policy = table_options_.filter_policy;
  status = rocksdb::FilterPolicy::CreateFromString(config, spec_, &policy);
  if (!status.ok()) Fail(status.ToString());
  if (policy == nullptr) Fail("it names no policy");
  status = policy->ValidateOptions(rocksdb::DBOptions(),
                                   rocksdb::ColumnFamilyOptions());
  if (!status.ok()) Fail(status.ToString());

  NewBuilder();
}

std::string Policy::CanonicalText() const {
  return table_options_.filter_policy->ToString(rocksdb::ConfigOptions());
}

std::unique_ptr<rocksdb::FilterBitsBuilder> Policy::NewBuilder() const {
  std::unique_ptr<rocksdb::FilterBitsBuilder> builder(
      table_options_.filter_policy->GetBuilderWithContext(
          rocksdb::FilterBuildingContext(table_options_)));
  if (builder == nullptr) Fail("it builds no filter");
  return builder;
}

std::unique_ptr<rocksdb::FilterBitsReader> Policy::NewReader(
    const rocksdb::Slice& bytes) const {
  std::unique_ptr<rocksdb::FilterBitsReader> reader(
      table_options_.filter_policy->GetFilterBitsReader(bytes));
  if (reader == nullptr) Fail("it cannot read the block");
  return reader;
}

Block Policy::Build(rocksdb::FilterBitsBuilder& builder, const KeyList& keys,
                    size_t begin, size_t end) const {
  for (size_t i = begin; i < end; ++i) builder.AddKey(keys[i]);
  Block block;
  block.keys = end - begin;
  rocksdb::Status status;
  block.bytes = builder.Finish(&block.buffer, &status);
  if (status.ok()) status = builder.MaybePostVerify(block.bytes);
  if (!status.ok()) Fail(status.ToString());
  CheckFormat(block);
  return block;
}

void Policy::Fail(const std::string& cause) const {
  throw std::runtime_error("filter_policy=" + spec_ + ": " + cause);
}

void Policy::CheckFormat(const Block& block) const {
  if (formats_.empty()) return;
  const BlockFormat built = internal::FormatOf(block.bytes.ToStringView());
  const BlockFormat expected =
      block.keys == 0 ? BlockFormat::kEmpty : formats_.front();
  const bool bloom_for_ribbon =
      expected == BlockFormat::kRibbon && built == BlockFormat::kBloom &&
      (block.keys < kFewestRibbonKeys || table_options_.format_version < 5);
  const bool allowed = block.keys == 0 ? built == expected
                                       : std::count(formats_.begin(),
                                                    formats_.end(), built) != 0;
  if (!allowed && !bloom_for_ribbon) {
    Fail(std::string("expected the format ") + NameOf(expected) + " from " +
         std::to_string(block.keys) + " keys, but it built " + NameOf(built));
  }
}

}  // namespace aleph::measure
