// Connects a policy or factory to RocksDB's option strings and OPTIONS files.
//
// RocksDB discards errors from parsing a filter policy, so that a typo would
// mean no filter. An object with bad options is therefore created all the same,
// keeps the error, and reports it from PrepareOptions() and ValidateOptions().
//
//   option string ── Read() ─┐
//                            ├─► settings ── Check()
//   a C++ struct ────────────┘
//
// An OPTIONS file gets the text as it was given, or for a struct, its Text().
// RocksDB reads each such file back and demands the same object; its own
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

namespace aleph::internal {

struct OptionName {
  const char* name;
  // Setting one exclusive option unsets the others.
  bool exclusive = false;
};

// Base is a rocksdb::Customizable. Settings is the options' parsed form, with:
//   static constexpr char kId[];
//   static constexpr OptionName kOptions[];
//   void Read(OptionReader& reader, const rocks::ConfigOptions& config);
//   void Check(OptionReader& reader) const;
//   OptionText Text() const;
//
// Thread-safe, since DB::SetOptions() may reconfigure an object that is in use.
template <typename Base, typename Settings>
class Configured : public Base {
 public:
  using Changes = std::unordered_map<std::string, std::string>;

  // The options at one moment.
  struct State {
    const rocks::Status& status() const {
      return lasting_error.ok() ? value_error : lasting_error;
    }

    Settings settings;
    OptionText text;
    // Setting a good value mends the first error; nothing mends the second.
    rocks::Status value_error;
    rocks::Status lasting_error;
  };

  const char* Name() const override { return Settings::kId; }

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

  // Sets options, and keeps any error. Throws std::bad_alloc.
  void Set(const Changes& changes) {
    Apply(rocks::ConfigOptions(), changes, nullptr).PermitUncheckedError();
  }

  // Makes the object invalid for good, unless `status` is OK. Throws
  // std::bad_alloc.
  void Invalidate(const rocks::Status& status) {
    const std::lock_guard lock(mutex_);
    auto next = std::make_shared<State>(*state_);
    if (next->lasting_error.ok()) next->lasting_error = status;
    state_ = std::move(next);
  }

 protected:
  // Goes by the name, since RocksDB may be built without RTTI.
  static bool IsOne(const Base* object) {
    return object != nullptr &&
           std::string_view(object->Name()) == Settings::kId;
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

  // Called with a lock held, each time that options have been set.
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

  // Each option's address is the whole object. Never destroyed, because a
  // database may still be closing while the process exits.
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
    // Some releases strip a nested value's braces when they parse it.
    const std::string& value = found->second;
    const bool bare =
        value.find_first_of("=;") != std::string::npos && value.front() != '{';
    return bare ? "{" + value + "}" : value;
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
      } else if (!config.ignore_unknown_options && next->lasting_error.ok()) {
        next->lasting_error = UnknownOption(name);
      }
    }

    OptionReader reader(Settings::kId, text);
    next->settings.Read(reader, config);
    next->settings.Check(reader);
    next->value_error = reader.status();
    // An object in a running database keeps the options that worked.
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
