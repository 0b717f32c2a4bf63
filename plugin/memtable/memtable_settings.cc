#include "plugin/memtable/memtable_settings.h"

#include <exception>
#include <string_view>

#include "core/concurrent/shape.h"

namespace aleph::internal {
namespace {

// Creates the factory that `text` names. On failure, returns null and puts the
// reason in `problem`.
std::shared_ptr<rocks::MemTableRepFactory> LoadWrapped(
    const std::string& text, rocks::ConfigOptions config,
    std::string* problem) {
  if (ToLower(text).find("aleph") != std::string::npos) {
    *problem = "it would be filtered twice";
    return nullptr;
  }
  // If unsupported options were ignored, a mistyped name would silently select
  // the skip list.
  config.ignore_unsupported_options = false;
  config.mutable_options_only = false;
  std::shared_ptr<rocks::MemTableRepFactory> factory;
  try {
    const auto status =
        rocks::MemTableRepFactory::CreateFromString(config, text, &factory);
    *problem = status.ok() ? "it is null" : status.ToString();
  } catch (const std::exception& error) {
    // RocksDB's factories throw on a number that is too large.
    *problem = error.what();
  }
  return factory;
}

}  // namespace

bool NeedsPrefixExtractor(const rocks::MemTableRepFactory& factory) {
  const std::string_view name = factory.Name();
  return name == "HashSkipListRepFactory" || name == "HashLinkListRepFactory";
}

MemTableSettings MemTableSettings::From(const MemTableOptions& options) {
  MemTableSettings settings;
  settings.rate = options.rate;
  settings.whole_keys = options.whole_keys;
  // In MemTableOptions, false may be just the default. Leave the option unset
  // in that case, so that it does not conflict with whole_keys=false.
  if (options.prefixes) settings.prefixes = true;
  if (options.wrapped != nullptr) {
    settings.wrapped = options.wrapped;
    settings.wrapped_text = options.wrapped->ToString(rocks::ConfigOptions());
  }
  return settings;
}

void MemTableSettings::WrapFactoryOf(const rocks::ColumnFamilyOptions& family) {
  const auto& factory = family.memtable_factory;
  if (factory == nullptr ||
      (family.prefix_extractor == nullptr && NeedsPrefixExtractor(*factory))) {
    return;
  }
  const rocks::ConfigOptions config;
  const std::string text = factory->ToString(config);
  // `wrapped_text` is written to the OPTIONS file. Leave it empty for the
  // default skip list, and for a factory that is not in the ObjectRegistry,
  // whose name would make that file fail to load. The file then loads with the
  // skip list, as it would without aleph.
  std::string problem;
  const bool save_name = text != rocks::SkipListFactory().ToString(config) &&
                         LoadWrapped(text, config, &problem) != nullptr;
  wrapped = factory;
  wrapped_text = save_name ? text : "";
}

void MemTableSettings::Check(OptionReader& reader) const {
  reader.RequireNumber("rate", rate, Shape::kMinRate, Shape::kMaxRate);
  if (!whole_keys && !FiltersSeeks()) {
    reader.Refuse("prefixes", "leaves nothing to filter, as whole_keys is off");
  }
}

OptionText MemTableSettings::Text() const {
  OptionText text;
  if (rate) text["rate"] = FormatNumber(*rate);
  if (!wrapped_text.empty()) text["wrapped"] = wrapped_text;
  if (!whole_keys) text["whole_keys"] = "false";
  if (prefixes) text["prefixes"] = *prefixes ? "true" : "false";
  return text;
}

void MemTableSettings::Read(OptionReader& reader,
                            const rocks::ConfigOptions& config) {
  rate = reader.Number("rate");
  whole_keys = reader.Boolean("whole_keys").value_or(true);
  prefixes = reader.Boolean("prefixes");

  const std::string text = reader.String("wrapped").value_or("");
  if (text == wrapped_text) return;
  std::string problem;
  auto factory =
      LoadWrapped(text.empty() ? rocks::SkipListFactory::kClassName() : text,
                  config, &problem);
  if (factory == nullptr) {
    reader.Refuse("wrapped", "is not a memtable to wrap: " + problem);
    return;
  }
  wrapped = std::move(factory);
  wrapped_text = text;
}

}  // namespace aleph::internal
