// What libaleph_preload.so does when the host calls one of the functions in
// plugin/compat/entry_points.h.

#pragma once

#include <cstring>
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

  // Options with ALEPH_OPTIONS on top; anything else as it is.
  template <typename T>
  const T& Over(const T& argument) const {
    if constexpr (std::is_same_v<T, rocks::Options> ||
                  std::is_same_v<T, rocks::DBOptions> ||
                  std::is_same_v<T, rocks::ColumnFamilyOptions> ||
                  std::is_same_v<T, Overlay::Families>) {
      if (overlay_ != nullptr) return overlay_->Over(argument);
    }
    return argument;
  }

  const rocks::Options& Over(const rocks::Options& options,
                             const rocks::Comparator* comparator) const {
    return overlay_ != nullptr ? overlay_->Over(options, comparator) : options;
  }

  // False if ALEPH_OPTIONS is bad. Call it after Over().
  bool Conclude() const;

  template <typename... Parameters>
  rocks::Status CallOrFail(Parameters... arguments) const {
    if (!Conclude()) return overlay_->Error();
    return Target<rocks::Status, Parameters...>()(arguments...);
  }

 private:
  void* target_;
  // Null without ALEPH_OPTIONS, and where aleph cannot run.
  Overlay* overlay_ = nullptr;
};

// The entry points take each parameter by constant reference or by value.
template <typename Argument>
using ParameterFor =
    std::conditional_t<std::is_const_v<Argument>, Argument&, Argument>;

// The arguments pick the overload of `own`. These two are inlined so that the
// return address is the entry point's.
template <typename... Arguments>
[[gnu::always_inline]] inline rocks::Status Intercept(
    std::add_pointer_t<rocks::Status(ParameterFor<Arguments>...)> own,
    Arguments&... arguments) {
  const Interception call(reinterpret_cast<const void*>(own),
                          __builtin_return_address(0));
  return call.CallOrFail<ParameterFor<Arguments>...>(call.Over(arguments)...);
}

template <typename Class, typename... Arguments>
[[gnu::always_inline]] inline rocks::Status InterceptMember(
    std::common_type_t<rocks::Status (Class::*)(ParameterFor<Arguments>...)>
        own,
    Class* object, Arguments&... arguments) {
  // A pointer to a member function that is not virtual begins with its address.
  const void* address = nullptr;
  std::memcpy(&address, &own, sizeof(address));
  const Interception call(address, __builtin_return_address(0));
  return call.CallOrFail<Class*, ParameterFor<Arguments>...>(
      object, call.Over(arguments)...);
}

// SstFileWriter's constructor, which has no way to fail: under a bad string it
// gets the host's options.
template <typename... Rest>
[[gnu::always_inline]] inline void InterceptWriter(
    std::add_pointer_t<void(void*, const rocks::EnvOptions&,
                            const rocks::Options&, const rocks::Comparator*,
                            Rest...)>
        own,
    void* writer, const rocks::EnvOptions& env, const rocks::Options& options,
    const rocks::Comparator* comparator, Rest... rest) {
  const Interception call(reinterpret_cast<const void*>(own),
                          __builtin_return_address(0));
  const rocks::Options& changed = call.Over(options, comparator);
  call.Conclude();
  reinterpret_cast<decltype(own)>(call.Target<void>())(writer, env, changed,
                                                       comparator, rest...);
}

// Changes nothing, but declines if aleph cannot run under the caller's RocksDB.
[[gnu::always_inline]] inline rocks::Status Observe(
    rocks::Status (*own)(const rocks::DBOptions&),
    const rocks::DBOptions& options) {
  const Interception call(reinterpret_cast<const void*>(own),
                          __builtin_return_address(0));
  return call.Target<rocks::Status, const rocks::DBOptions&>()(options);
}

}  // namespace aleph::internal
