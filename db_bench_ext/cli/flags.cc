#include "db_bench_ext/cli/flags.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>

#include "db_bench_ext/base/prose.h"

namespace aleph::bench {
namespace {

constexpr size_t kHelpIndent = 26;

// CLI11 is told that every value is optional, so that this program can give its
// own message when one is missing.
CLI::Option* Declare(CLI::App& app, const std::string& name,
                     const std::string& value, const std::string& meaning) {
  const std::string text = Wrap(meaning, kLineWidth - kHelpIndent);
  CLI::Option* option = value.empty()
                            ? app.add_flag(name, text)
                            : app.add_option(name, CLI::callback_t(), text)
                                  ->expected(0, 1)
                                  ->option_text(value);
  return option->take_last();
}

void Declare(CLI::App& app, const std::vector<OwnFlag>& own) {
  app.set_help_flag();
  for (const OwnFlag& flag : own) {
    Declare(app, std::string("--") + flag.name, flag.value, flag.meaning);
  }
}

}  // namespace

std::string FlagsHelp(const std::string& introduction,
                      const std::vector<OwnFlag>& own,
                      const std::string& closing) {
  CLI::App app(introduction, "db_bench_ext");
  Declare(app, own);
  app.get_formatter()->column_width(kHelpIndent);
  return app.footer(closing)->help();
}

std::string HelpEntry(const std::string& term, const std::string& meaning) {
  std::ostringstream entry;
  CLI::detail::format_help(entry, term, Wrap(meaning, kLineWidth - kHelpIndent),
                           kHelpIndent);
  return entry.str();
}

bool IsOff(const std::string& value) {
  bool on = true;
  return value.empty() || (absl::SimpleAtob(value, &on) && !on);
}

int64_t ParseInteger(const std::string& flag, const std::string& value,
                     int64_t min, int64_t max) {
  int64_t number = 0;
  const char* end = value.data() + value.size();
  const auto parsed = std::from_chars(value.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end || number < min ||
      number > max) {
    Fail("--{}={}: expected a whole number from {} to {}.", flag, value, min,
         max);
  }
  return number;
}

size_t IndexOfChoice(const std::string& flag, const std::string& value,
                     const Strings& choices) {
  if (!Contains(choices, value)) {
    Fail("--{}: there is no \"{}\".{} Choose from {}.", flag, value,
         Suggestion(value, choices), absl::StrJoin(choices, ", "));
  }
  return absl::c_find(choices, value) - choices.begin();
}

Flags::Flags(const std::vector<OwnFlag>& own, const Strings& arguments) {
  CLI::App app;
  app.allow_extras();
  Declare(app, own);
  for (const OwnFlag& flag : own) own_names_.emplace_back(flag.name);
  Strings words;  // The arguments, rewritten in the form that CLI11 reads.
  for (const std::string& argument : arguments) {
    // A negative number is a value.
    if (argument.size() < 2 || argument[0] != '-' ||
        absl::ascii_isdigit(argument[1])) {
      words.push_back(argument);
      continue;
    }
    const size_t start = argument[1] == '-' ? 2 : 1;
    const size_t equals = std::min(argument.find('='), argument.size());
    std::string name = "--" + argument.substr(start, equals - start);
    std::replace(name.begin() + 2, name.end(), '-', '_');
    if (name == "--h") name = "--help";
    const CLI::Option* option = app.get_option_no_throw(name);
    if (option == nullptr) {  // It may be one of db_bench's.
      option = Declare(app, name, "VALUE", "")->default_str("true");
    }
    if (argument.substr(equals) != "=") {
      words.push_back(name + argument.substr(equals));
    } else if (option->get_expected_max() != 0) {
      words.insert(words.end(), {name, ""});
    }
  }
  app.parse(Strings(words.rbegin(), words.rend()));
  if (const Strings stray = app.remaining(); !stray.empty()) {
    Fail("\"{}\" is not a flag. Write --name=value, or see --help.", stray[0]);
  }
  for (const CLI::Option* option : app.parse_order()) {
    const std::string& name = option->get_lnames()[0];
    given_[name] = option->results().back();
    if (given_[name].empty() && Contains(own_names_, name)) {
      Fail("--{0} needs a value: --{0}={1}.", name, option->get_option_text());
    }
  }
}

std::optional<std::string> Flags::Take(const std::string& name) {
  taken_.insert(name);
  const auto found = given_.find(name);
  if (found == given_.end()) return std::nullopt;
  return found->second;
}

bool Flags::TakeSwitch(const std::string& name) {
  return !IsOff(Take(name).value_or(""));
}

int64_t Flags::TakeInteger(const std::string& name, int64_t fallback,
                           int64_t min, int64_t max) {
  const auto value = Take(name);
  return value ? ParseInteger(name, *value, min, max) : fallback;
}

Strings Flags::TakeList(const std::string& name) {
  const auto value = Take(name);
  if (!value) return {};
  Strings items = Split(*value, ",");
  if (items.empty()) Fail("--{} lists nothing.", name);
  for (const std::string& item : items) {
    if (absl::c_count(items, item) > 1) {
      Fail("--{} lists {} twice.", name, item);
    }
  }
  return items;
}

FlagMap Flags::TakeForeign() {
  FlagMap foreign;
  for (const auto& [name, value] : given_) {
    if (Contains(own_names_, name)) continue;
    foreign[name] = value;
    taken_.insert(name);
  }
  return foreign;
}

void Flags::RefuseUntaken() const {
  for (const auto& [name, value] : given_) {
    if (taken_.count(name) != 0) continue;
    if (Contains(own_names_, name)) {
      Fail(
          "--{} would have no effect on this run. Leave it out, or see --help.",
          name);
    }
    Fail(
        "--{} is not a flag of db_bench_ext, and this run uses no db_bench to "
        "pass it to.{} See --help.",
        name, Suggestion(name, own_names_, "--"));
  }
}

}  // namespace aleph::bench
