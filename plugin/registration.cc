#include "plugin/registration.h"

#include <memory>
#include <string_view>

#include "aleph/rocksdb.h"
#include "plugin/decline.h"
#include "plugin/memtable/memtable_factory.h"
#include "plugin/policy/filter_policy.h"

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

// A name that matches no pattern is ignored in silence, so these claim all that
// could be meant for aleph, and leave it to `create` to refuse. RocksDB passes
// a whole option string as the name when it cannot split it.
template <typename T>
int Claim(rocks::ObjectLibrary& library,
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

}  // namespace
}  // namespace aleph::internal

extern "C" int aleph_register_objects(ROCKSDB_NAMESPACE::ObjectLibrary& library,
                                      const std::string& /*argument*/) {
  using aleph::internal::Claim;
  return Claim(library, aleph::internal::PolicyNamed) +
         Claim(library, aleph::internal::MemTableNamed);
}

namespace aleph {

ROCKSDB_NAMESPACE::Status RegisterPlugin() {
  auto status = internal::CheckRocksDbVersion();
  if (status.ok()) {
    [[maybe_unused]] static const int kEntries = aleph_register_objects(
        *ROCKSDB_NAMESPACE::ObjectLibrary::Default(), "");
  } else {
    internal::Decline("librocksdb_aleph.a", status.getState());
  }
  return status;
}

}  // namespace aleph
