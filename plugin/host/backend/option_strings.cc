#include "plugin/host/backend/option_strings.h"

#include <rocksdb/options.h>

#include <charconv>
#include <string_view>

namespace aleph::internal {
namespace {

rocks::Status BadVariable(const char* variable, const char* text,
                          const rocks::Status& cause,
                          const std::string& where = "") {
  return rocks::Status::InvalidArgument(
      std::string(variable) + "='" + text + "'",
      where +
          (cause.getState() != nullptr ? cause.getState() : cause.ToString()));
}

// Decodes "%3D" as "=", and so on. A column family's name may contain any byte,
// including those that are special in an option string.
std::string PercentDecoded(std::string_view text) {
  std::string name;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      name += static_cast<char>(byte);
      i += 2;
    } else {
      name += text[i];
    }
  }
  return name;
}

}  // namespace

rocks::ConfigOptions StrictConfig() {
  rocks::ConfigOptions config;
  config.ignore_unsupported_options = false;
  // With input_strings_escaped on, RocksDB silently ignores a filter policy
  // that it cannot create.
  config.input_strings_escaped = false;
  return config;
}

OptionStrings::OptionStrings(const PreloadVariables& variables)
    : variables_(variables) {
  status_ = ReadOptionsVariable();
  if (status_.ok()) status_ = ReadFamilyOptionsVariable();
}

rocks::Status OptionStrings::ReadOptionsVariable() {
  OptionMap all;
  rocks::Status status = rocks::StringToMap(variables_.options, &all);
  if (!status.ok()) {
    return BadVariable(kOptionsVariable, variables_.options, status);
  }
  for (const auto& option : all) {
    rocks::DBOptions unused;
    const bool of_database =
        rocks::GetDBOptionsFromMap(StrictConfig(), {}, {option}, &unused).ok();
    (of_database ? database_ : family_defaults_).insert(option);
  }
  return status;
}

rocks::Status OptionStrings::ReadFamilyOptionsVariable() {
  OptionMap strings;
  rocks::Status status =
      rocks::StringToMap(variables_.family_options, &strings);
  if (!status.ok()) {
    return BadVariable(kFamilyOptionsVariable, variables_.family_options,
                       status);
  }
  for (const auto& [name, text] : strings) {
    OptionMap& options = per_family_[PercentDecoded(name)];
    // Skip an empty value. RocksDB may leave the braces on it, and
    // StringToMap() rejects "{}".
    if (text.find_first_not_of("{} \t\r\n") == std::string::npos) continue;
    status = rocks::StringToMap(text, &options);
    if (!status.ok()) return Explain(options, status);
  }
  return status;
}

const OptionMap& OptionStrings::ForFamily(const std::string* name) const {
  const auto entry =
      name != nullptr ? per_family_.find(*name) : per_family_.end();
  return entry != per_family_.end() ? entry->second : family_defaults_;
}

rocks::Status OptionStrings::Explain(const OptionMap& options,
                                     const rocks::Status& cause) const {
  for (const auto& [name, entry] : per_family_) {
    if (&entry != &options) continue;
    return BadVariable(kFamilyOptionsVariable, variables_.family_options, cause,
                       "for the family '" + name + "': ");
  }
  // ReadOptionsVariable() treats a database option with a bad value as a column
  // family option, so `cause` may be misleading. Parsing the whole string makes
  // RocksDB report the real error.
  rocks::Options unused;
  const rocks::Status whole = rocks::GetOptionsFromString(
      StrictConfig(), rocks::Options(), variables_.options, &unused);
  return BadVariable(kOptionsVariable, variables_.options,
                     whole.ok() ? cause : whole);
}

}  // namespace aleph::internal
