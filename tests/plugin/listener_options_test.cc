// The ways to give a database `alephlistener`: by name, from C++ and from C.

#include <rocksdb/convenience.h>
#include <rocksdb/utilities/object_registry.h>
#include <rocksdb/utilities/options_util.h>

#include "aleph/c.h"
#include "plugin/compat/c_handles.h"
#include "tests/plugin/support/database.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

struct NamedListener : rocks::EventListener {
  explicit NamedListener(const char* own_name) : name(own_name) {}
  const char* Name() const override { return name; }

  const char* name;
};

// The listeners of a database that is opened with `options`, and then those
// that its OPTIONS file loads. RocksDB must be able to verify that file.
std::string OpenedAndSaved(const rocks::Options& options) {
  rocks::Options strict = OptionsFrom("fail_if_options_file_error=true");
  strict.listeners = options.listeners;
  Database db(strict);
  rocks::DBOptions saved;
  std::vector<rocks::ColumnFamilyDescriptor> families;
  Require(rocks::LoadLatestOptions({}, db.path(), &saved, &families));
  return ListenerNames(db->GetDBOptions()) + ", saved " + ListenerNames(saved);
}

TEST(ListenerOptions, EachSpellingSurvivesTheOptionsFile) {
  for (const std::string name :
       {"alephlistener", "AlephListener", "ALEPHLISTENER", "{alephlistener}",
        "{id=alephlistener}", "unknown:alephlistener"}) {
    EXPECT_EQ(OpenedAndSaved(OptionsFrom("listeners=" + name)),
              "alephlistener, saved alephlistener")
        << name;
  }
}

TEST(ListenerOptions, AMistakeIsRefusedByName) {
  const std::pair<std::string, const char*> cases[] = {
      {"alephlistner", "expected alephlistener, but got: alephlistner"},
      {"AlephListner", "AlephListner"},
      {"alephfilter", "expected alephlistener"},
      {"unknown:alephlisteners", "alephlisteners"},
      {"{id=alephlistener;size=3}", "Invalid argument"},
      {"{id=alephlistener;size}", "size"}};
  for (const auto& [name, cause] : cases) {
    rocks::Options options;
    const rocks::Status status = rocks::GetOptionsFromString(
        {}, OptionsFrom(), "listeners=" + name, &options);
    EXPECT_TRUE(Contains(status.ToString(), cause)) << name;
  }
}

TEST(ListenerOptions, OtherNamesAreLeftToTheirOwners) {
  Require(RegisterPlugin());
  rocks::ObjectLibrary::Default()->AddFactory<rocks::EventListener>(
      "AlephAudit", [](const std::string&, auto* guard, std::string*) {
        *guard = std::make_unique<NamedListener>("AlephAudit");
        return guard->get();
      });
  EXPECT_EQ(OpenedAndSaved(OptionsFrom("listeners=AlephAudit")),
            "AlephAudit, saved AlephAudit");
  // Some releases of RocksDB load only one listener of a saved list.
  EXPECT_TRUE(Contains(
      OpenedAndSaved(OptionsFrom("listeners=alephlistener:AlephAudit")),
      ALEPH_ROCKSDB_AT_LEAST(11, 8) ? "saved alephlistener AlephAudit"
                                    : " AlephAudit, saved "));

  rocks::Options options;
  options.listeners = {std::make_shared<NamedListener>("AlephStatsListener")};
  EXPECT_EQ(OpenedAndSaved(options), "AlephStatsListener, saved ");
}

TEST(ListenerOptions, ItIsSavedAtAnyPlaceAmongOthers) {
  const auto other = std::make_shared<NamedListener>("Other");
  rocks::Options options;
  options.listeners = {NewListener(), other};
  EXPECT_EQ(OpenedAndSaved(options),
            "alephlistener Other, saved alephlistener");
  options.listeners = {other, NewListener()};
  EXPECT_EQ(OpenedAndSaved(options),
            "Other alephlistener, saved alephlistener");
  options.listeners.push_back(other);
  EXPECT_EQ(OpenedAndSaved(options),
            "Other alephlistener Other, saved alephlistener");
}

TEST(ListenerOptions, CAddsItOnceAndKeepsTheOthers) {
  const std::unique_ptr<rocksdb_options_t, void (*)(rocksdb_options_t*)> handle(
      rocksdb_options_create(), rocksdb_options_destroy);
  rocks::Options& options = internal::Unwrap(handle.get());
  options.listeners = {std::make_shared<NamedListener>("")};
  for (int call = 0; call < 2; ++call) {
    char* error = nullptr;
    aleph_options_add_listener(handle.get(), &error);
    EXPECT_STREQ(error, nullptr);
    EXPECT_EQ(OpenedAndSaved(options), "- alephlistener, saved alephlistener");
  }
}

}  // namespace
}  // namespace aleph::test
