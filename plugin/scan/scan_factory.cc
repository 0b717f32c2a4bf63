#include "plugin/scan/scan_factory.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "plugin/policy/announcement.h"
#include "plugin/scan/scan_property.h"

namespace aleph::internal {
namespace {

// If memory runs out, the file gets no filter, and so is never skipped.
class ScanCollector final : public rocks::TablePropertiesCollector {
 public:
  // `builder` may be null. `error` is that of the factory's options.
  ScanCollector(std::unique_ptr<scan::ScanBuilder> builder, std::string error)
      : builder_(std::move(builder)), error_(std::move(error)) {}

  const char* Name() const override { return ScanSettings::kId; }

  rocks::Status AddUserKey(const rocks::Slice& key, const rocks::Slice&,
                           rocks::EntryType type, rocks::SequenceNumber,
                           uint64_t) override {
    try {
      // RocksDB applies a file's range deletions even if the file is skipped.
      if (builder_ != nullptr && type != rocks::kEntryRangeDeletion) {
        builder_->Add(key.ToStringView());
      }
    } catch (const std::exception&) {
      builder_.reset();
    }
    return rocks::Status::OK();
  }

  // Some releases call this again after the file is written.
  rocks::Status Finish(rocks::UserCollectedProperties* properties) override {
    try {
      if (const auto builder = std::move(builder_)) filter_ = builder->Finish();
      if (!filter_.empty()) properties->emplace(kScanProperty, filter_);
    } catch (const std::exception&) {
      // The property is there whole, or not at all.
    }
    return rocks::Status::OK();
  }

  // For the LOG.
  rocks::UserCollectedProperties GetReadableProperties() const override try {
    rocks::UserCollectedProperties readable = {
        {"aleph.scan.bytes", std::to_string(filter_.size())}};
    if (!error_.empty()) readable["aleph.scan.error"] = error_;
    return readable;
  } catch (const std::exception&) {
    return {};
  }

 private:
  std::unique_ptr<scan::ScanBuilder> builder_;
  const std::string error_;
  std::string filter_;
};

}  // namespace

void ScanSettings::Read(OptionReader& reader, const rocks::ConfigOptions&) {
  last_level_bits_per_key = reader.Number(kCapOption);
}

void ScanSettings::Check(OptionReader& reader) const {
  reader.RequireNumber(kCapOption, last_level_bits_per_key, 0, INFINITY);
}

OptionText ScanSettings::Text() const {
  if (!last_level_bits_per_key) return {};
  return {{kCapOption, FormatNumber(*last_level_bits_per_key)}};
}

scan::ScanBuilder::Cap ScanFilterFactory::CapFor(const Context& context,
                                                 double last_level_cap) {
  const int level = context.level_at_creation;
  const std::lock_guard lock(levels_mutex_);
  int& deepest = deepest_levels_[context.column_family_id];
  deepest = std::max(deepest, level);

  Announcement& told = ThisThreadsFile();
  told.ranges_taken = true;
  if (told.ranges == nullptr || level < 0) {
    // A file of unknown level is for ingestion, which puts it as deep as it
    // can.
    const bool last = level == deepest || level < 0;
    return [cap = last ? last_level_cap : scan::kNoCap](auto, auto) {
      return cap;
    };
  }
  const int beneath = told.flush ? 0 : level + 1;
  return
      [=, ranges = told.ranges](std::string_view first, std::string_view last) {
        const bool covers = ranges->Overlaps(beneath, first, last);
        ranges->Add(level, first, last);
        return covers ? scan::kNoCap : last_level_cap;
      };
}

rocks::TablePropertiesCollector*
ScanFilterFactory::CreateTablePropertiesCollector(Context context) {
  std::unique_ptr<scan::ScanBuilder> builder;
  std::string error;
  try {
    const auto state = Current();
    if (!state->status().ok()) error = state->status().ToString();
    const ScanSettings settings =
        error.empty() ? state->settings : ScanSettings();
    builder =
        std::make_unique<scan::ScanBuilder>(CapFor(context, settings.Cap()));
  } catch (const std::exception&) {
    // The collector is idle.
  }
  return new (std::nothrow) ScanCollector(std::move(builder), std::move(error));
}

}  // namespace aleph::internal
