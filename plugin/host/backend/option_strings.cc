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

// "%3D" stands for "=", and so on: a family's name may hold any byte.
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
  // Otherwise a filter policy that cannot be made is passed over in silence.
  config.input_strings_escaped = false;
  return config;
}

OptionStrings::OptionStrings(const PreloadVariables& variables)
    : variables_(variables) {
  status_ = ReadGeneral();
  if (status_.ok()) status_ = ReadOwn();
}

rocks::Status OptionStrings::ReadGeneral() {
  OptionMap all;
  rocks::Status status = rocks::StringToMap(variables_.options, &all);
  if (!status.ok()) {
    return BadVariable(kOptionsVariable, variables_.options, status);
  }
  for (const auto& option : all) {
    rocks::DBOptions unused;
    const bool of_database =
        rocks::GetDBOptionsFromMap(StrictConfig(), {}, {option}, &unused).ok();
    (of_database ? database_ : families_).insert(option);
  }
  return status;
}

rocks::Status OptionStrings::ReadOwn() {
  OptionMap strings;
  rocks::Status status =
      rocks::StringToMap(variables_.family_options, &strings);
  if (!status.ok()) {
    return BadVariable(kFamilyOptionsVariable, variables_.family_options,
                       status);
  }
  for (const auto& [name, text] : strings) {
    OptionMap& options = own_[PercentDecoded(name)];
    // RocksDB may leave a value's braces on, and then refuses an empty pair.
    if (text.find_first_not_of("{} \t\r\n") == std::string::npos) continue;
    status = rocks::StringToMap(text, &options);
    if (!status.ok()) return Explain(options, status);
  }
  return status;
}

const OptionMap& OptionStrings::ForFamily(const std::string* name) const {
  const auto own = name != nullptr ? own_.find(*name) : own_.end();
  return own != own_.end() ? own->second : families_;
}

rocks::Status OptionStrings::Explain(const OptionMap& options,
                                     const rocks::Status& cause) const {
  for (const auto& [name, own] : own_) {
    if (&own != &options) continue;
    return BadVariable(kFamilyOptionsVariable, variables_.family_options, cause,
                       "for the family '" + name + "': ");
  }
  // A database option with a bad value was taken for a family's above. Given
  // the whole string, RocksDB names the real fault.
  rocks::Options unused;
  const rocks::Status whole = rocks::GetOptionsFromString(
      StrictConfig(), rocks::Options(), variables_.options, &unused);
  return BadVariable(kOptionsVariable, variables_.options,
                     whole.ok() ? cause : whole);
}

}  // namespace aleph::internal
