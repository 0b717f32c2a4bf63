#include "plugin/host/backend/lay_over.h"

#include <rocksdb/listener.h>
#include <rocksdb/table.h>

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>

#include "plugin/compat/comparators.h"
#include "plugin/compat/db_options.h"
#include "plugin/compat/filter_bits.h"
#include "plugin/compat/memtable_internals.h"
#include "plugin/compat/range_conversion.h"
#include "plugin/listener_list.h"
#include "plugin/memtable/memtable_factory.h"
#include "plugin/policy/filter_policy.h"

namespace aleph::internal {
namespace {

// Returns the host's `list`, followed by each object of `named` that is not
// already in it. Two objects count as the same if they have the same class and
// the same options.
template <typename T>
std::vector<std::shared_ptr<T>> WithMissingAppended(
    const std::vector<std::shared_ptr<T>>& list,
    const std::vector<std::shared_ptr<T>>& named) {
  const auto describe = [](const std::shared_ptr<T>& object) {
    // A listener need not have a name, and RocksDB may be built without RTTI.
    // So identify the class by the object's first word, its vtable pointer.
    const rocks::Configurable& configurable = *object;
    return std::pair(PointerField<void>(&configurable, 0),
                     configurable.ToString(rocks::ConfigOptions()));
  };
  auto joined = list;
  for (const auto& object : named) {
    const auto same = [&](const std::shared_ptr<T>& other) {
      return other != nullptr && describe(other) == describe(object);
    };
    if (object != nullptr && std::none_of(list.begin(), list.end(), same)) {
      joined.push_back(object);
    }
  }
  return joined;
}

// Returns null unless the table factory is RocksDB's block-based one. A factory
// that only wraps a block-based one also gives null.
rocks::BlockBasedTableOptions* BlockBasedOptionsOf(
    const rocks::ColumnFamilyOptions& family) {
  rocks::TableFactory* factory = family.table_factory.get();
  if (factory == nullptr || std::string_view(factory->Name()) !=
                                rocks::TableFactory::kBlockBasedTableName()) {
    return nullptr;
  }
  return factory->GetOptions<rocks::BlockBasedTableOptions>();
}

// Returns the table's filter policy if it is aleph's, or else null. The
// const_cast is safe: RocksDB holds policies by pointer to const, but never
// creates a const one.
AlephFilterPolicy* AlephPolicyOf(const rocks::BlockBasedTableOptions* table) {
  if (table == nullptr) return nullptr;
  return const_cast<AlephFilterPolicy*>(
      AlephFilterPolicy::From(table->filter_policy.get()));
}

bool FiltersSeeks(const rocks::BlockBasedTableOptions& table) {
  if (const auto* policy = AlephPolicyOf(&table)) return policy->FiltersSeeks();
  if (table.filter_policy == nullptr) return false;
  // Some hosts turn filters off with a Bloom policy of 0 bits per key, which
  // returns no builder.
  const std::unique_ptr<rocks::FilterBitsBuilder> builder(
      table.filter_policy->GetBuilderWithContext(
          rocks::FilterBuildingContext(table)));
  return builder != nullptr;
}

// Rewrites `table_factory={id=BlockBasedTable;a=1}` as
// `block_based_table_factory.a=1`. For the first form RocksDB creates a new
// factory, which loses the host's block cache. The second form keeps it.
OptionMap WithTableOptionsByName(OptionMap named) {
  const auto factory = named.find("table_factory");
  if (factory == named.end()) return named;
  const std::string block_based = rocks::TableFactory::kBlockBasedTableName();
  std::string id;
  OptionMap options;
  const rocks::Status status = rocks::Configurable::GetOptionsMap(
      factory->second, block_based, &id, &options);
  if (!status.ok() || id != block_based) return named;
  named.erase(factory);
  for (const auto& [name, value] : options) {
    named["block_based_table_factory." + name] = value;
  }
  return named;
}

// Sets `*changed` to `family` with `named` applied, except that its table
// properties collectors are only those in `named`.
//
// The options are applied to a new block-based table factory. An option such as
// `block_based_table_factory.a=1` modifies the factory in place, and the host
// may use its factory for other column families too.
rocks::Status Parse(const OptionMap& named,
                    const rocks::ColumnFamilyOptions& family,
                    rocks::ColumnFamilyOptions* changed) {
  const rocks::BlockBasedTableOptions* original = BlockBasedOptionsOf(family);
  rocks::BlockBasedTableOptions table;
  if (original != nullptr) table = *original;
  const auto parse = [&] {
    rocks::ColumnFamilyOptions base = family;
    base.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
    base.table_properties_collector_factories.clear();
    return GetColumnFamilyOptionsFromMap(StrictConfig(), base, named, changed);
  };
  // `filter_policy={...}` would inherit options from the host's policy, which
  // may be an aleph policy loaded from an OPTIONS file. So parse first without
  // the host's policy, and put it back only if that fails or sets no policy.
  const auto policy = std::move(table.filter_policy);
  if (parse().ok()) {
    const auto* parsed = BlockBasedOptionsOf(*changed);
    if (parsed != nullptr && parsed->filter_policy != nullptr) return {};
  }
  table.filter_policy = policy;
  return parse();
}

// Validates the filter policy, and the memtable factory if it was replaced.
// RocksDB itself does this only in DB::Open().
rocks::Status Validate(const rocks::ColumnFamilyOptions& family,
                       const rocks::ColumnFamilyOptions& changed) {
  rocks::Status status;
  const rocks::BlockBasedTableOptions* table = BlockBasedOptionsOf(changed);
  if (table != nullptr && table->filter_policy != nullptr) {
    status = table->filter_policy->ValidateOptions({}, changed);
  }
  if (status.ok() && changed.memtable_factory != family.memtable_factory &&
      changed.memtable_factory != nullptr) {
    status = changed.memtable_factory->ValidateOptions({}, changed);
  }
  return status;
}

// For a column family whose SST files did not filter prefix seeks. Makes
// aleph's policy filter them only if the user set prefixes=true, and adds a
// remark about the outcome. With any prefix filter, a scan that crosses key
// prefixes without total_order_seek can miss rows, and a host that had no such
// filter may rely on such scans.
void KeepSeeksUnfiltered(const rocks::ColumnFamilyOptions& changed,
                         Remarks& remarks) {
  const rocks::BlockBasedTableOptions* table = BlockBasedOptionsOf(changed);
  AlephFilterPolicy* policy = AlephPolicyOf(table);
  if (policy != nullptr) policy->FilterSeeksOnlyIfAsked();
  if (changed.prefix_extractor == nullptr) return;
  const std::string subject =
      "families that have a prefix extractor and had no SST filter ";
  if (policy != nullptr && policy->FiltersSeeks() &&
      UsesRangeConversion(changed)) {
    policy->Set({{"prefixes", "false"}});
    remarks.push_back(subject +
                      "ignore prefixes=true under "
                      "min_tombstones_for_range_conversion, where a scan could "
                      "delete the keys that it misses");
  } else if (FiltersSeeks(*table)) {
    remarks.push_back(subject +
                      "now filter prefix seeks, as asked, so a scan across "
                      "prefixes must set total_order_seek");
  } else if (policy != nullptr) {
    remarks.push_back(
        subject + "filter only point lookups" +
        (table->whole_key_filtering
             ? ""
             : ", and Get only if you add whole_key_filtering=true") +
        " (to filter their prefix seeks too, give alephfilter prefixes=true)");
  }
}

// Undoes each change from `family` to `changed` in the table factory or filter
// policy that could alter the result of a read.
void UndoUnsafeTableChanges(const rocks::ColumnFamilyOptions& family,
                            const rocks::Comparator& comparator,
                            rocks::ColumnFamilyOptions& changed,
                            Remarks& remarks) {
  const rocks::BlockBasedTableOptions* original = BlockBasedOptionsOf(family);
  rocks::BlockBasedTableOptions* table = BlockBasedOptionsOf(changed);
  const bool filtered = table != nullptr && table->filter_policy != nullptr;
  if (original == nullptr) {
    changed.table_factory = family.table_factory;
    if (filtered) {
      remarks.emplace_back(
          "families with a table factory other than BlockBasedTable keep it");
    }
    return;
  }
  if (!filtered || table->filter_policy == original->filter_policy) return;
  if (!EqualKeysAreIdentical(comparator)) {
    table->filter_policy = original->filter_policy;
    remarks.push_back(std::string("families keep their own SST filter under ") +
                      comparator.Name() +
                      ", where keys with different bytes may be equal");
  } else if (!FiltersSeeks(*original)) {
    KeepSeeksUnfiltered(changed, remarks);
  }
}

}  // namespace

rocks::Status LayOver(const OptionMap& named, rocks::DBOptions& database,
                      Remarks& remarks) {
  const auto listeners = std::exchange(database.listeners, {});
  rocks::Status status;
  if (!named.empty()) status = SetDbOptions(StrictConfig(), named, database);
  // RocksDB silently ignores an unknown listener, even with StrictConfig().
  if (const auto text = named.find("listeners"); text != named.end() &&
                                                 !text->second.empty() &&
                                                 database.listeners.empty()) {
    remarks.push_back("listeners=" + text->second +
                      " names no listener that this program has");
  }
  database.listeners = WithMissingAppended(listeners, database.listeners);
  EnsureOneListener(database.listeners);
  return status;
}

rocks::Status LayOver(const OptionMap& named,
                      rocks::ColumnFamilyOptions& family,
                      const rocks::Comparator* comparator, Remarks& remarks) {
  if (named.empty()) return rocks::Status::OK();
  rocks::ColumnFamilyOptions changed;
  rocks::Status status = Parse(WithTableOptionsByName(named), family, &changed);
  if (status.ok()) status = Validate(family, changed);
  if (!status.ok()) return status;

  // Keep the host's table factory object unless `named` has a table option.
  // "memtable_factory" also contains "table_factory", but is not one.
  if (std::any_of(named.begin(), named.end(), [](const auto& option) {
        return option.first.find("table_factory") != std::string::npos &&
               option.first.find("memtable") != 0;
      })) {
    UndoUnsafeTableChanges(
        family, *(comparator != nullptr ? comparator : changed.comparator),
        changed, remarks);
  } else {
    changed.table_factory = family.table_factory;
  }
  changed.table_properties_collector_factories =
      WithMissingAppended(family.table_properties_collector_factories,
                          changed.table_properties_collector_factories);
  const auto* memtables =
      AlephMemTableFactory::From(changed.memtable_factory.get());
  if (memtables != nullptr && memtables != family.memtable_factory.get()) {
    const auto parsed =
        std::exchange(changed.memtable_factory, family.memtable_factory);
    changed.memtable_factory = memtables->ForFamily(changed);
  }
  family = changed;
  return status;
}

void NoteFamily(const rocks::ColumnFamilyOptions& family) {
  if (auto* policy = AlephPolicyOf(BlockBasedOptionsOf(family))) {
    policy->NoteFamily(family);
  }
}

}  // namespace aleph::internal
