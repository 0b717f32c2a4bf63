// What libaleph_preload.so does when the host (the program that embeds RocksDB)
// calls one of the functions in plugin/compat/entry_points.h: it applies
// ALEPH_OPTIONS and ALEPH_FAMILY_OPTIONS to copies of the arguments, and calls
// RocksDB's function of the same name.
//
// Throughout this file, `own` is the intercepting function in entry_points.h.

#pragma once

#include <cstring>
#include <string>
#include <type_traits>

#include "plugin/host/backend.h"
#include "plugin/host/loader/attach.h"

namespace aleph::internal {

// One intercepted call. `caller` is its return address.
class Interception {
 public:
  Interception(const void* own, const void* caller);
  Interception(const Interception&) = delete;
  Interception& operator=(const Interception&) = delete;
  ~Interception();

  // The RocksDB function that the host meant to call, cast to this signature.
  template <typename Result, typename... Parameters>
  auto Target() const {
    return reinterpret_cast<Result (*)(Parameters...)>(target_);
  }

  // If `argument` holds options, returns a copy with the environment variables
  // applied. Returns any other argument unchanged. `context` is the remaining
  // arguments of the matching overload of Overlay::Apply().
  template <typename T, typename... Context>
  const T& Apply(const T& argument, Context... context) const {
    if constexpr (sizeof...(Context) != 0 ||
                  std::is_same_v<T, rocks::Options> ||
                  std::is_same_v<T, rocks::DBOptions> ||
                  std::is_same_v<T, Overlay::Families>) {
      if (overlay_ != nullptr) return overlay_->Apply(argument, context...);
    }
    return argument;
  }

  // The same for the options of the column family `name`. `name` is null if the
  // options are not for a particular family.
  const rocks::ColumnFamilyOptions& Apply(
      const rocks::ColumnFamilyOptions& options,
      const std::string* name = nullptr) const {
    return overlay_ != nullptr ? overlay_->Apply(options, name) : options;
  }

  void ShowToPolicy(const rocks::ColumnFamilyOptions& family) const {
    if (overlay_ != nullptr) overlay_->ShowToPolicy(family);
  }

  // Reports on standard error whether Apply() could apply the options.
  void Report() const;

  template <typename... Parameters>
  rocks::Status CallUnlessFailed(Parameters... arguments) const {
    if (overlay_ != nullptr && overlay_->Failed()) return overlay_->Error();
    return Target<rocks::Status, Parameters...>()(arguments...);
  }

  // `arguments` must be the results of Apply().
  template <typename... Parameters>
  rocks::Status ReportAndCall(Parameters... arguments) const {
    Report();
    return CallUnlessFailed<Parameters...>(arguments...);
  }

 private:
  void* target_;
  // Null if neither environment variable is set, or if aleph cannot run in this
  // process.
  Overlay* overlay_ = nullptr;
};

// The entry points take each parameter by constant reference or by value.
template <typename Argument>
using ParameterFor =
    std::conditional_t<std::is_const_v<Argument>, Argument&, Argument>;

// Intercepts a static or free function. The types of `arguments` select the
// overload of `own`. This function and those below are always inlined, so that
// __builtin_return_address(0) is the return address of the entry point.
template <typename... Arguments>
[[gnu::always_inline]] inline rocks::Status Intercept(
    std::add_pointer_t<rocks::Status(ParameterFor<Arguments>...)> own,
    Arguments&... arguments) {
  const Interception call(reinterpret_cast<const void*>(own),
                          __builtin_return_address(0));
  return call.ReportAndCall<ParameterFor<Arguments>...>(
      call.Apply(arguments)...);
}

// Intercepts a member function that creates the column family `name`. `first`
// is the parameters, if any, that come before `options`.
template <typename Class, typename... First>
[[gnu::always_inline]] inline rocks::Status InterceptCreation(
    std::common_type_t<rocks::Status (Class::*)(
        const First&..., const rocks::ColumnFamilyOptions&, const std::string&,
        rocks::ColumnFamilyHandle**)>
        own,
    Class* object, const rocks::ColumnFamilyOptions& options,
    const std::string& name, rocks::ColumnFamilyHandle** handle,
    const First&... first) {
  // The first word of a pointer to a non-virtual member function is the
  // function's address.
  const void* address = nullptr;
  std::memcpy(&address, &own, sizeof(address));
  const Interception call(address, __builtin_return_address(0));
  return call
      .ReportAndCall<Class*, const First&..., const rocks::ColumnFamilyOptions&,
                     const std::string&, rocks::ColumnFamilyHandle**>(
          object, first..., call.Apply(options, &name), name, handle);
}

// Intercepts SstFileWriter's constructor. A constructor cannot return an error,
// so if an option string is invalid, the writer gets the host's options
// unchanged.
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
  const rocks::Options& changed = call.Apply(options, comparator, family);
  call.Report();
  reinterpret_cast<decltype(own)>(call.Target<void>())(
      writer, env, changed, comparator, family, rest...);
}

// Intercepts a ValidateOptions() of RocksDB's, and changes no arguments. If
// there is a `family`, it passes those options to aleph's filter policy. If
// aleph cannot run with the caller's RocksDB, it declines (see
// plugin/decline.h).
template <typename... Family>
[[gnu::always_inline]] inline rocks::Status InterceptValidation(
    rocks::Status (*own)(const rocks::DBOptions&, const Family&...),
    const rocks::DBOptions& database, const Family&... family) {
  const Interception call(reinterpret_cast<const void*>(own),
                          __builtin_return_address(0));
  (call.ShowToPolicy(family), ...);
  return call.CallUnlessFailed<const rocks::DBOptions&, const Family&...>(
      database, family...);
}

}  // namespace aleph::internal
