#include "plugin/registration.h"

#include <rocksdb/convenience.h>
#include <rocksdb/utilities/options_type.h>

#include <atomic>
#include <exception>
#include <memory>

#include "aleph/rocksdb.h"
#include "plugin/decline.h"
#include "plugin/listener_list.h"
#include "plugin/memtable/memtable_factory.h"
#include "plugin/policy/filter_policy.h"
#include "plugin/release.h"

namespace aleph::internal {
namespace {

rocks::Status UnknownName(const std::string& name, const char* expected) {
  return rocks::Status::InvalidArgument("cannot read \"" + name + "\"",
                                        std::string("expected ") + expected);
}

std::unique_ptr<const rocks::FilterPolicy> PolicyNamed(
    const std::string& name) {
  auto policy = std::make_unique<AlephFilterPolicy>();
  std::string rest = name;
  AlephFilterPolicy::Changes changes;
  if (const size_t last = rest.rfind(':');
      last != std::string::npos && ToLower(rest.substr(last + 1)) == "auto") {
    changes["auto_rates"] = "true";
    rest.resize(last);
  }
  const size_t colon = rest.find(':');
  if (colon != std::string::npos) {
    changes["bits_per_key"] = rest.substr(colon + 1);
  }
  if (ToLower(rest.substr(0, colon)) != PolicySettings::kId ||
      colon + 1 == rest.size()) {
    policy->Invalidate(
        UnknownName(name,
                    "alephfilter:<bits>, alephfilter:<bits>:auto "
                    "or {id=alephfilter;<name>=<value>;...}"));
  } else {
    policy->Set(changes);
  }
  return policy;
}

std::unique_ptr<rocks::MemTableRepFactory> MemTableNamed(
    const std::string& name) {
  auto factory = std::make_unique<AlephMemTableFactory>();
  if (ToLower(name) != MemTableSettings::kId) {
    factory->Invalidate(UnknownName(
        name, "alephmemtable or {id=alephmemtable;<name>=<value>;...}"));
  }
  return factory;
}

// RocksDB silently ignores a name that no factory matches. So these patterns
// match every name that could be meant for aleph, and `create` reports the bad
// ones. The second pattern is for an option string that RocksDB cannot split,
// which it passes whole as the name.
template <typename T>
int AddFactories(rocks::ObjectLibrary& library,
                 std::unique_ptr<T> (*create)(const std::string&)) {
  using Pattern = rocks::ObjectLibrary::PatternEntry;
  const Pattern patterns[] = {
      Pattern("aleph")
          .AnotherName("Aleph")
          .AnotherName("ALEPH")
          .AnotherName("{aleph")
          .AddSeparator("", /*at_least_one=*/false),
      Pattern("", /*optional=*/false)
          .AddSeparator("", /*at_least_one=*/false)
          .AddSeparator("=aleph", /*at_least_one=*/false)};
  for (const Pattern& pattern : patterns) {
    library.AddFactory<T>(
        pattern, [create](const std::string& name, std::unique_ptr<T>* guard,
                          std::string* /*error*/) {
          *guard = create(name);
          return guard->get();
        });
  }
  return static_cast<int>(std::size(patterns));
}

// An OPTIONS file has its listeners as `{a:b}`. RocksDB 11.8 splits that list,
// but 10.10 and older pass `a:b` as one name, and take one listener back.
// This returns the first other listener that can be created, so that adding
// aleph's does not cost a program its own. Failing that, it returns aleph's.
// The result is null if `list` is a single name, or has no known one.
std::unique_ptr<rocks::EventListener> OneListenerOf(const std::string& list) {
  std::unique_ptr<rocks::EventListener> chosen;
  for (size_t start = 0, end = 0; end < list.size(); start = end + 1) {
    std::string text;
    if (!rocks::OptionTypeInfo::NextToken(list, ':', start, &end, &text).ok() ||
        text == list) {
      break;
    }
    std::string id;
    std::unordered_map<std::string, std::string> options;
    std::unique_ptr<rocks::EventListener> one;
    if (rocks::Configurable::GetOptionsMap(text, "", &id, &options).ok() &&
        rocks::ObjectRegistry::Default()->NewUniqueObject(id, &one).ok() &&
        one->ConfigureFromMap({}, options).ok() &&
        (chosen == nullptr || IsAlephListener(chosen.get()))) {
      chosen = std::move(one);
    }
  }
  return chosen;
}

rocks::EventListener* ListenerNamed(
    const std::string& name, std::unique_ptr<rocks::EventListener>* guard,
    std::string* error) try {
  *guard = ToLower(name) == kListenerId ? MakeListener() : OneListenerOf(name);
  if (*guard == nullptr) *error = "expected alephlistener, but got";
  return guard->get();
} catch (const std::exception&) {
  return nullptr;  // RocksDB reports that it could not load the listener.
}

// These patterns are narrower than those above. RocksDB reads back the name of
// each of a program's listeners when it saves an OPTIONS file, so refusing a
// class name such as AlephStatsListener would make that program's open fail.
int AddListenerFactories(rocks::ObjectLibrary& library) {
  using Pattern = rocks::ObjectLibrary::PatternEntry;
  const Pattern patterns[] = {
      Pattern("aleph")
          .AnotherName("ALEPH")
          .AnotherName("AlephList")
          .AnotherName("Alephlist")
          .AnotherName("id=aleph")
          .AddSeparator("", /*at_least_one=*/false),
      Pattern("", /*optional=*/false)
          .AddSeparator("", /*at_least_one=*/false)
          .AddSeparator(":alephlistener", /*at_least_one=*/false)};
  for (const Pattern& pattern : patterns) {
    library.AddFactory<rocks::EventListener>(pattern, ListenerNamed);
  }
  return static_cast<int>(std::size(patterns));
}

// Fails if RocksDB already has an `alephfilter` from another release of aleph,
// whose objects this release's code would misread. Joins a copy of this
// release.
rocks::Status MeetAnotherAleph() {
  std::shared_ptr<const rocks::FilterPolicy> registered;
  rocks::ObjectRegistry::Default()
      ->NewSharedObject(PolicySettings::kId, &registered)
      .PermitUncheckedError();
  if (registered == nullptr) return rocks::Status::OK();
  if (const auto* same_release = AlephFilterPolicy::From(registered.get())) {
    announcement_finder = same_release->Finder();
    return rocks::Status::OK();
  }
  return rocks::Status::InvalidArgument(
      std::string("this is ") + kAlephRelease +
      ", but this program already has another release of aleph; link and "
      "preload the same release");
}

}  // namespace

rocks::Status TryToRegister() {
  static std::atomic<bool> registered{false};
  if (registered) return rocks::Status::OK();
  rocks::Status status = CheckRocksDbVersion();
  if (status.ok()) status = MeetAnotherAleph();
  if (!status.ok()) return status;
  // Threads that race here add the same factories twice, which does no harm.
  aleph_register_objects(*rocks::ObjectLibrary::Default(), "");
  registered = true;
  return status;
}

}  // namespace aleph::internal

extern "C" int aleph_register_objects(ROCKSDB_NAMESPACE::ObjectLibrary& library,
                                      const std::string& /*argument*/) {
  using aleph::internal::AddFactories;
  return AddFactories(library, aleph::internal::PolicyNamed) +
         AddFactories(library, aleph::internal::MemTableNamed) +
         aleph::internal::AddListenerFactories(library);
}

ROCKSDB_NAMESPACE::Status aleph::RegisterPlugin() {
  auto status = internal::TryToRegister();
  if (!status.ok()) internal::Decline("aleph", status.getState());
  return status;
}
