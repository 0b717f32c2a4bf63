// What libaleph_preload.so does when the host calls one of the functions in
// plugin/compat/entry_points.h.

#pragma once

#include <cstring>
#include <string>
#include <type_traits>

#include "plugin/host/backend.h"
#include "plugin/host/loader/attach.h"

namespace aleph::internal {

// One call of the host's, from `caller`, that reached the function `own` here.
class Interception {
 public:
  Interception(const void* own, const void* caller);
  Interception(const Interception&) = delete;
  Interception& operator=(const Interception&) = delete;
  ~Interception();

  // The function that the host meant, taking these arguments.
  template <typename Result, typename... Parameters>
  auto Target() const {
    return reinterpret_cast<Result (*)(Parameters...)>(target_);
  }

  // Options with the preload's variables on top; anything else as it is.
  // `whose` are the further arguments of an overload of Overlay::Over().
  template <typename T, typename... Whose>
  const T& Over(const T& argument, Whose... whose) const {
    if constexpr (sizeof...(Whose) != 0 || std::is_same_v<T, rocks::Options> ||
                  std::is_same_v<T, rocks::DBOptions> ||
                  std::is_same_v<T, Overlay::Families>) {
      if (overlay_ != nullptr) return overlay_->Over(argument, whose...);
    }
    return argument;
  }

  // Those of the family `name`, or with none, of no family in particular.
  const rocks::ColumnFamilyOptions& Over(
      const rocks::ColumnFamilyOptions& options,
      const std::string* name = nullptr) const {
    return overlay_ != nullptr ? overlay_->Over(options, name) : options;
  }

  void Note(const rocks::ColumnFamilyOptions& family) const {
    if (overlay_ != nullptr) overlay_->Note(family);
  }

  // Tells standard error how Over() went.
  void Report() const;

  template <typename... Parameters>
  rocks::Status CallUnlessFailed(Parameters... arguments) const {
    if (overlay_ != nullptr && overlay_->Failed()) return overlay_->Error();
    return Target<rocks::Status, Parameters...>()(arguments...);
  }

  // For arguments that are the results of Over().
  template <typename... Parameters>
  rocks::Status ReportAndCall(Parameters... arguments) const {
    Report();
    return CallUnlessFailed<Parameters...>(arguments...);
  }

 private:
  void* target_;
  // Null if neither variable is set, and where aleph cannot run.
  Overlay* overlay_ = nullptr;
};

// The entry points take each parameter by constant reference or by value.
template <typename Argument>
using ParameterFor =
    std::conditional_t<std::is_const_v<Argument>, Argument&, Argument>;

// The arguments pick the overload of `own`. These are inlined so that the
// return address is the entry point's.
template <typename... Arguments>
[[gnu::always_inline]] inline rocks::Status Intercept(
    std::add_pointer_t<rocks::Status(ParameterFor<Arguments>...)> own,
    Arguments&... arguments) {
  const Interception call(reinterpret_cast<const void*>(own),
                          __builtin_return_address(0));
  return call.ReportAndCall<ParameterFor<Arguments>...>(
      call.Over(arguments)...);
}

// A member function that creates the family `name`. `first` are the parameters
// that come before the usual three.
template <typename Class, typename... First>
[[gnu::always_inline]] inline rocks::Status InterceptCreation(
    std::common_type_t<rocks::Status (Class::*)(
        const First&..., const rocks::ColumnFamilyOptions&, const std::string&,
        rocks::ColumnFamilyHandle**)>
        own,
    Class* object, const rocks::ColumnFamilyOptions& options,
    const std::string& name, rocks::ColumnFamilyHandle** handle,
    const First&... first) {
  // A pointer to a member function that is not virtual begins with its address.
  const void* address = nullptr;
  std::memcpy(&address, &own, sizeof(address));
  const Interception call(address, __builtin_return_address(0));
  return call
      .ReportAndCall<Class*, const First&..., const rocks::ColumnFamilyOptions&,
                     const std::string&, rocks::ColumnFamilyHandle**>(
          object, first..., call.Over(options, &name), name, handle);
}

// SstFileWriter's constructor, which has no way to fail: under a bad string it
// gets the host's options.
template <typename... Rest>
[[gnu::always_inline]] inline void InterceptWriter(
    std::add_pointer_t<void(void*, const rocks::EnvOptions&,
                            const rocks::Options&, const rocks::Comparator*,
                            rocks::ColumnFamilyHandle*, Rest...)>
        own,
    void* writer, const rocks::EnvOptions& env, const rocks::Options& options,
    const rocks::Comparator* comparator, rocks::ColumnFamilyHandle* family,
    Rest... rest) {
  const Interception call(reinterpret_cast<const void*>(own),
                          __builtin_return_address(0));
  const rocks::Options& changed = call.Over(options, comparator, family);
  call.Report();
  reinterpret_cast<decltype(own)>(call.Target<void>())(
      writer, env, changed, comparator, family, rest...);
}

// Changes nothing. It shows aleph the family's options, or declines if aleph
// cannot run under the caller's RocksDB.
[[gnu::always_inline]] inline rocks::Status Observe(
    rocks::Status (*own)(const rocks::DBOptions&,
                         const rocks::ColumnFamilyOptions&),
    const rocks::DBOptions& database,
    const rocks::ColumnFamilyOptions& family) {
  const Interception call(reinterpret_cast<const void*>(own),
                          __builtin_return_address(0));
  call.Note(family);
  return call.CallUnlessFailed<const rocks::DBOptions&,
                               const rocks::ColumnFamilyOptions&>(database,
                                                                  family);
}

}  // namespace aleph::internal
