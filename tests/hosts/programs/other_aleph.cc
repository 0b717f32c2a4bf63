// When loaded, registers an `alephfilter` that is not this release's, as a copy
// of aleph from any other release would.

#include <rocksdb/filter_policy.h>
#include <rocksdb/utilities/object_registry.h>

namespace {

namespace rocks = ROCKSDB_NAMESPACE;

class OtherPolicy : public rocks::FilterPolicy {
  const char* Name() const override { return "alephfilter"; }
  const char* CompatibilityName() const override { return Name(); }
  rocks::FilterBitsBuilder* GetBuilderWithContext(
      const rocks::FilterBuildingContext& /*context*/) const override {
    return nullptr;
  }
  rocks::FilterBitsReader* GetFilterBitsReader(
      const rocks::Slice& /*contents*/) const override {
    return nullptr;
  }
};

[[gnu::constructor]] void RegisterOtherPolicy() {
  rocks::ObjectLibrary::Default()->AddFactory<const rocks::FilterPolicy>(
      "alephfilter", [](const auto& /*name*/, auto* guard, auto* /*error*/) {
        *guard = std::make_unique<OtherPolicy>();
        return guard->get();
      });
}

}  // namespace
