#include "plugin/registration.h"

#include <rocksdb/convenience.h>
#include <rocksdb/utilities/options_type.h>

#include <atomic>
#include <exception>
#include <memory>

#include "aleph/rocksdb.h"
#include "plugin/decline.h"
#include "plugin/listener/listener.h"
#include "plugin/memtable/memtable_factory.h"
#include "plugin/policy/filter_policy.h"
#include "plugin/release.h"
#include "plugin/scan/scan_factory.h"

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

using Pattern = rocks::ObjectLibrary::PatternEntry;

// Matches every name that has `text` in it.
Pattern Containing(const std::string& text) {
  return Pattern("", /*optional=*/false)
      .AddSeparator("", /*at_least_one=*/false)
      .AddSeparator(text, /*at_least_one=*/false);
}

// RocksDB silently ignores a name that no factory matches. So these patterns
// match every name that could be meant for aleph, and `create` reports the bad
// ones. The second pattern is for an option string that RocksDB cannot split,
// which it passes whole as the name.
template <typename T>
int AddFactories(rocks::ObjectLibrary& library,
                 std::unique_ptr<T> (*create)(const std::string&)) {
  const Pattern patterns[] = {Pattern("aleph")
                                  .AnotherName("Aleph")
                                  .AnotherName("ALEPH")
                                  .AnotherName("{aleph")
                                  .AddSeparator("", /*at_least_one=*/false),
                              Containing("=aleph")};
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

// An OPTIONS file has its listeners, and its collectors, as `{a:b}`. RocksDB
// 11.8 splits such a list, but 10.10 and older pass `a:b` as one name, and take
// one object back. This returns the first other object that can be created, so
// that adding aleph's, named `own`, does not cost a program its own. Failing
// that, it returns aleph's. The result is null if `list` is a single name, or
// has no known one.
template <typename T>
std::unique_ptr<T> OneOf(const std::string& list, std::string_view own) {
  std::unique_ptr<T> chosen;
  for (size_t start = 0, end = 0; end < list.size(); start = end + 1) {
    std::string text;
    if (!rocks::OptionTypeInfo::NextToken(list, ':', start, &end, &text).ok() ||
        text == list) {
      break;
    }
    std::string id;
    std::unordered_map<std::string, std::string> options;
    std::unique_ptr<T> one;
    if (rocks::Configurable::GetOptionsMap(text, "", &id, &options).ok() &&
        rocks::ObjectRegistry::Default()->NewUniqueObject(id, &one).ok() &&
        one->ConfigureFromMap({}, options).ok() &&
        (chosen == nullptr || chosen->Name() == own)) {
      chosen = std::move(one);
    }
  }
  return chosen;
}

// For an object that goes in a list beside the program's own. `starts` matches
// the names that could be meant for `id`, and must be narrower than the
// patterns above. RocksDB reads back the name of each such object when it saves
// an OPTIONS file, so refusing a class name such as AlephStatsListener would
// make that program's open fail.
template <typename T>
int AddListedFactories(rocks::ObjectLibrary& library, const std::string& id,
                       std::unique_ptr<T> (*create)(), Pattern starts) {
  const Pattern patterns[] = {starts.AddSeparator("", /*at_least_one=*/false),
                              Containing(':' + id), Containing('=' + id)};
  const auto named = [=](const std::string& name, std::unique_ptr<T>* guard,
                         std::string* error) -> T* {
    try {
      *guard = ToLower(name) == id ? create() : OneOf<T>(name, id);
      if (*guard == nullptr) *error = "expected " + id + ", but got";
      return guard->get();
    } catch (const std::exception&) {
      return nullptr;  // RocksDB reports that it could not load the object.
    }
  };
  for (const Pattern& pattern : patterns) library.AddFactory<T>(pattern, named);
  return static_cast<int>(std::size(patterns));
}

int AddListenerFactories(rocks::ObjectLibrary& library) {
  return AddListedFactories(library, kListenerId, MakeListener,
                            Pattern("aleph")
                                .AnotherName("ALEPH")
                                .AnotherName("AlephList")
                                .AnotherName("Alephlist")
                                .AnotherName("id=aleph"));
}

int AddScanFactories(rocks::ObjectLibrary& library) {
  using Factory = rocks::TablePropertiesCollectorFactory;
  return AddListedFactories<Factory>(
      library, ScanSettings::kId,
      []() -> std::unique_ptr<Factory> {
        return std::make_unique<ScanFilterFactory>();
      },
      Pattern("aleph")
          .AnotherName("ALEPH")
          .AnotherName("AlephScan")
          .AnotherName("Alephscan"));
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
         aleph::internal::AddListenerFactories(library) +
         aleph::internal::AddScanFactories(library);
}

ROCKSDB_NAMESPACE::Status aleph::RegisterPlugin() {
  auto status = internal::TryToRegister();
  if (!status.ok()) internal::Decline("aleph", status.getState());
  return status;
}
