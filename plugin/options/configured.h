// The base class that lets aleph's filter policy and factories be
// configured by RocksDB's option strings and saved in OPTIONS files.
//
// RocksDB discards errors from parsing a filter policy, so a typo would
// silently mean no filter. An object with bad options is therefore still
// created. It stores the error, and returns it from PrepareOptions() and
// ValidateOptions().
//
//   option string ── Read() ─┐
//                            ├─► settings ── Check()
//   a C++ struct ────────────┘
//
// An OPTIONS file gets each option's text exactly as the user gave it, or the
// result of Text() if the options came from a struct. RocksDB reads back each
// OPTIONS file that it writes and requires an equal object, and its own number
// formatting would round a small rate to zero.

#pragma once

#include <rocksdb/convenience.h>
#include <rocksdb/utilities/options_type.h>

#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "plugin/options/option_text.h"
#include "plugin/release.h"

namespace aleph::internal {

struct OptionName {
  const char* name;
  // Setting one exclusive option unsets the others.
  bool exclusive = false;
};

// Base is a rocksdb::Customizable. Settings holds the parsed options, and has:
//
//   // The object's name in option strings, and the options that it takes.
//   static constexpr char kId[];
//   static constexpr OptionName kOptions[];
//   // Sets the fields from the option text in `reader`.
//   void Read(OptionReader& reader, const rocks::ConfigOptions& config);
//   // Reports invalid values to `reader`.
//   void Check(OptionReader& reader) const;
//   // Converts the fields to option text.
//   OptionText Text() const;
//
// Thread-safe, since DB::SetOptions() may reconfigure an object that is in use.
template <typename Base, typename Settings>
class Configured : public Base {
 public:
  using Changes = std::unordered_map<std::string, std::string>;

  // A snapshot of the options. Each change creates a new State.
  struct State {
    const rocks::Status& status() const {
      return permanent_error.ok() ? value_error : permanent_error;
    }

    Settings settings;
    OptionText text;
    // An invalid value. Setting a valid one clears this.
    rocks::Status value_error;
    // An unknown option name, or the status given to Invalidate(). Never
    // cleared.
    rocks::Status permanent_error;
  };

  const char* Name() const override { return Settings::kId; }

  bool IsInstanceOf(const std::string& name) const override {
    return name == kAlephRelease || Base::IsInstanceOf(name);
  }

  rocks::Status PrepareOptions(const rocks::ConfigOptions&) override {
    return Current()->status();
  }

  rocks::Status ValidateOptions(
      const rocks::DBOptions&,
      const rocks::ColumnFamilyOptions&) const override {
    return Current()->status();
  }

  // Allocates nothing.
  std::shared_ptr<const State> Current() const {
    const std::lock_guard lock(mutex_);
    return state_;
  }

  // Sets options. Any error is stored in the State. Throws std::bad_alloc.
  void Set(const Changes& changes) {
    Apply(rocks::ConfigOptions(), changes, nullptr).PermitUncheckedError();
  }

  // Makes the object permanently invalid, unless `status` is OK. Throws
  // std::bad_alloc.
  void Invalidate(const rocks::Status& status) {
    const std::lock_guard lock(mutex_);
    auto next = std::make_shared<State>(*state_);
    if (next->permanent_error.ok()) next->permanent_error = status;
    state_ = std::move(next);
  }

 protected:
  // Whether `object` is of this class and this release of aleph. It asks the
  // object by name, because RocksDB may be built without RTTI.
  static bool IsInstance(const Base* object) {
    return object != nullptr &&
           std::string_view(object->Name()) == Settings::kId &&
           object->IsInstanceOf(kAlephRelease);
  }

  explicit Configured(const Settings& settings) {
    const auto state =
        std::make_shared<State>(State{settings, settings.Text(), {}, {}});
    OptionReader reader(Settings::kId, state->text);
    settings.Check(reader);
    state->value_error = reader.status();
    state_ = state;
    this->RegisterOptions(Settings::kId, this, &TypeMap());
  }

  // Called after each change of options, with mutex_ held, so an override must
  // not call Current().
  virtual void OnChange(const Settings& /*settings*/) noexcept {}

  rocks::Status ConfigureOptions(const rocks::ConfigOptions& config,
                                 const Changes& changes,
                                 Changes* unused) override {
    try {
      rocks::Status status = Apply(config, changes, unused);
      if (config.mutable_options_only) return status;
      return config.invoke_prepare_options ? PrepareOptions(config)
                                           : rocks::Status::OK();
    } catch (const std::exception&) {
      return rocks::Status::MemoryLimit();
    }
  }

  rocks::Status ParseOption(const rocks::ConfigOptions& config,
                            const rocks::OptionTypeInfo&,
                            const std::string& name, const std::string& value,
                            void*) override {
    return ConfigureOptions(config, {{name, value}}, nullptr);
  }

 private:
  using TypeInfos = std::unordered_map<std::string, rocks::OptionTypeInfo>;

  // The table of options for RegisterOptions(). Every option has offset 0, so
  // its callbacks receive the whole object. The table is never destroyed,
  // because a database may still be closing while the process exits.
  static const TypeInfos& TypeMap() {
    static const TypeInfos* const kInfos = [] {
      auto* infos = new TypeInfos;
      for (const OptionName& option : Settings::kOptions) {
        infos->emplace(option.name, TypeInfo(option.name));
      }
      return infos;
    }();
    return *kInfos;
  }

  static rocks::OptionTypeInfo TypeInfo(const char* name) {
    const auto value_in = [name](const void* object) {
      return static_cast<const Configured*>(object)->Serialize(name);
    };
    rocks::OptionTypeInfo info(0, rocks::OptionType::kString,
                               rocks::OptionVerificationType::kNormal,
                               rocks::OptionTypeFlags::kMutable);
    info.SetSerializeFunc([value_in](const auto&, const auto&,
                                     const void* object, std::string* value) {
      *value = value_in(object);
      return rocks::Status::OK();
    });
    info.SetEqualsFunc(
        [value_in](const auto&, const auto&, const void* a, const void* b,
                   std::string*) { return value_in(a) == value_in(b); });
    return info;
  }

  std::string Serialize(const char* name) const {
    const auto state = Current();
    const auto found = state->text.find(name);
    if (found == state->text.end()) return "";
    // Some RocksDB releases strip a nested value's braces when they parse it,
    // so put them back.
    const std::string& value = found->second;
    const bool needs_braces =
        value.find_first_of("=;") != std::string::npos && value.front() != '{';
    return needs_braces ? "{" + value + "}" : value;
  }

  static rocks::Status UnknownOption(const std::string& name) {
    std::string message = "unknown option " + name + "; the options are";
    for (const OptionName& option : Settings::kOptions) {
      message.append(" ").append(option.name);
    }
    return rocks::Status::InvalidArgument(Settings::kId, message);
  }

  rocks::Status Apply(const rocks::ConfigOptions& config,
                      const Changes& changes, Changes* unused) {
    const std::lock_guard lock(mutex_);
    const auto next = std::make_shared<State>(*state_);
    OptionText& text = next->text;
    for (const OptionName& set : Settings::kOptions) {
      if (!set.exclusive || changes.count(set.name) == 0) continue;
      for (const OptionName& other : Settings::kOptions) {
        if (other.exclusive) text.erase(other.name);
      }
    }
    for (const auto& [name, value] : changes) {
      if (TypeMap().count(name) != 0) {
        text.erase(name);
        if (!value.empty()) text.emplace(name, value);
      } else if (unused != nullptr) {
        unused->emplace(name, value);
      } else if (!config.ignore_unknown_options && next->permanent_error.ok()) {
        next->permanent_error = UnknownOption(name);
      }
    }

    OptionReader reader(Settings::kId, text);
    next->settings.Read(reader, config);
    next->settings.Check(reader);
    next->value_error = reader.status();
    // If DB::SetOptions() gives invalid options, keep the previous ones.
    if (next->status().ok() || !config.mutable_options_only) {
      state_ = next;
      OnChange(next->settings);
    }
    return next->status();
  }

  mutable std::mutex mutex_;
  std::shared_ptr<const State> state_;
};

}  // namespace aleph::internal
