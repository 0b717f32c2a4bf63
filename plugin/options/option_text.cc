#include "plugin/options/option_text.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace aleph::internal {
namespace {

// Returns nullopt unless all of `text` is one number of type T.
template <typename T>
std::optional<T> ParseNumber(const std::string& text) {
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace

std::string FormatNumber(double value) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  return {text.data(), end};
}

std::string ToLower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::optional<std::string> OptionReader::String(std::string_view name) const {
  const auto found = text_.find(name);
  if (found == text_.end()) return std::nullopt;
  return found->second;
}

std::optional<double> OptionReader::Number(std::string_view name) const {
  const auto text = String(name);
  if (!text) return std::nullopt;
  return ParseNumber<double>(*text).value_or(std::nan(""));
}

std::optional<int> OptionReader::Integer(std::string_view name) const {
  const auto text = String(name);
  if (!text) return std::nullopt;
  return ParseNumber<int>(*text).value_or(std::numeric_limits<int>::min());
}

std::optional<bool> OptionReader::Boolean(std::string_view name) {
  const auto text = String(name);
  if (!text) return std::nullopt;
  const std::string word = ToLower(*text);
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  Refuse(name, "is neither true nor false");
  return std::nullopt;
}

void OptionReader::RequireNumber(std::string_view name,
                                 std::optional<double> value, double min,
                                 double max) {
  if (!value || (std::isfinite(*value) && *value >= min && *value <= max)) {
    return;
  }
  Refuse(name, "is not a number from " + FormatNumber(min) +
                   (std::isfinite(max) ? " to " + FormatNumber(max) : " up"));
}

void OptionReader::RequireInteger(std::string_view name,
                                  std::optional<int> value, int min) {
  if (!value || *value >= min) return;
  Refuse(name, "is not a whole number from " + std::to_string(min) + " up");
}

void OptionReader::Refuse(std::string_view name, const std::string& problem) {
  if (!error_.empty()) return;
  error_ = std::string(name) + "=" + String(name).value_or("") + " " + problem;
}

rocks::Status OptionReader::status() const {
  if (error_.empty()) return rocks::Status::OK();
  return rocks::Status::InvalidArgument(owner_, error_);
}

}  // namespace aleph::internal
