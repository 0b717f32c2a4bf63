#include "plugin/host/backend/string_overlay.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/table.h>

#include <cstdio>
#include <exception>
#include <mutex>
#include <new>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "plugin/compat/comparators.h"

namespace aleph::internal {
namespace {

// Prints, as one line, those of the remarks that this process has not yet made.
void RemarkOnce(const std::vector<std::string>& remarks) {
  // Never destroyed: a database may be opened while the process exits.
  static auto* const kMutex = new std::mutex;
  static auto* const kMade = new std::set<std::string>;
  const std::lock_guard lock(*kMutex);
  std::string line;
  for (const std::string& remark : remarks) {
    if (kMade->insert(remark).second) {
      line += (line.empty() ? "" : "; ") + remark;
    }
  }
  if (line.empty()) return;
  (void)std::fprintf(stderr, "libaleph_preload.so: %s\n", line.c_str());
}

// Null for any other factory, even one that wraps a block-based one.
rocks::BlockBasedTableOptions* BlockBasedOptionsOf(
    const rocks::ColumnFamilyOptions& family) {
  rocks::TableFactory* factory = family.table_factory.get();
  if (factory == nullptr || std::string_view(factory->Name()) !=
                                rocks::TableFactory::kBlockBasedTableName()) {
    return nullptr;
  }
  return factory->GetOptions<rocks::BlockBasedTableOptions>();
}

class StringOverlay final : public Overlay {
 public:
  explicit StringOverlay(const char* text) : text_(text) {}

  const rocks::Options& Over(const rocks::Options& options) override {
    return Over(options, nullptr);
  }

  const rocks::Options& Over(const rocks::Options& options,
                             const rocks::Comparator* comparator) override {
    return Changed(options, [&](rocks::Options& copy) {
      ChangeDatabase(copy);
      ChangeFamily(copy, comparator);
    });
  }

  const rocks::DBOptions& Over(const rocks::DBOptions& options) override {
    return Changed(options,
                   [&](rocks::DBOptions& copy) { ChangeDatabase(copy); });
  }

  const rocks::ColumnFamilyOptions& Over(
      const rocks::ColumnFamilyOptions& options) override {
    return Changed(
        options, [&](rocks::ColumnFamilyOptions& copy) { ChangeFamily(copy); });
  }

  const Families& Over(const Families& families) override {
    return Changed(families, [&](Families& copy) {
      for (auto& family : copy) ChangeFamily(family.options);
    });
  }

  bool Conclude() override {
    try {
      if (status_.ok()) {
        exceptions_.insert(exceptions_.begin(),
                           "ALEPH_OPTIONS is in effect under RocksDB " +
                               rocks::GetRocksVersionAsString());
        RemarkOnce(exceptions_);
      } else {
        RemarkOnce({status_.ToString()});
      }
    } catch (const std::exception&) {
      // Only the remark is lost.
    }
    return status_.ok();
  }

  rocks::Status Error() override { return std::move(status_); }
  void Release() override { delete this; }

 private:
  template <typename T, typename Change>
  const T& Changed(const T& original, const Change& change) {
    try {
      const auto copy = std::make_shared<T>(original);
      change(*copy);
      copies_.push_back(copy);
      return status_.ok() ? *copy : original;
    } catch (const std::exception&) {
      status_ = rocks::Status::MemoryLimit();
      return original;
    }
  }

  bool Check(const rocks::Status& status) {
    if (status_.ok() && !status.ok()) {
      status_ = rocks::Status::InvalidArgument(
          std::string("ALEPH_OPTIONS='") + text_ + "'",
          status.getState() != nullptr ? status.getState() : status.ToString());
    }
    return status_.ok();
  }

  static rocks::ConfigOptions Strict() {
    rocks::ConfigOptions config;
    config.ignore_unsupported_options = false;
    // Otherwise a filter policy that cannot be made is passed over in silence.
    config.input_strings_escaped = false;
    return config;
  }

  void ChangeDatabase(rocks::DBOptions& database) {
    // Most strings are about families alone, and then `database` is not rebuilt
    // from its parts.
    rocks::ColumnFamilyOptions unused;
    if (GetColumnFamilyOptionsFromString(Strict(), {}, text_, &unused).ok()) {
      return;
    }
    rocks::Options changed;
    if (Check(
            GetOptionsFromString(Strict(), {database, {}}, text_, &changed))) {
      database = changed;
    }
  }

  // The string over `family`, with a block-based table factory of its own: a
  // dotted name of an option changes one in place, and the host may have given
  // its factory to other families too.
  rocks::Status Parse(const rocks::ColumnFamilyOptions& family,
                      rocks::Options* changed) const {
    const rocks::BlockBasedTableOptions* own = BlockBasedOptionsOf(family);
    rocks::BlockBasedTableOptions table;
    if (own != nullptr) table = *own;
    const auto parse = [&] {
      rocks::Options base({}, family);
      base.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
      return GetOptionsFromString(Strict(), base, text_, changed);
    };
    // A policy in braces would inherit the options of the host's, which may be
    // aleph's from an OPTIONS file. So one that the string names starts afresh.
    const auto policy = std::move(table.filter_policy);
    if (parse().ok()) {
      const auto* named = BlockBasedOptionsOf(*changed);
      if (named != nullptr && named->filter_policy != nullptr) return {};
    }
    table.filter_policy = policy;
    return parse();
  }

  void ChangeFamily(rocks::ColumnFamilyOptions& family,
                    const rocks::Comparator* comparator = nullptr) {
    const rocks::BlockBasedTableOptions* own = BlockBasedOptionsOf(family);
    rocks::Options changed;
    if (!Check(Parse(family, &changed))) return;

    // Only DB::Open() would do this.
    rocks::BlockBasedTableOptions* table = BlockBasedOptionsOf(changed);
    const bool filtered = table != nullptr && table->filter_policy != nullptr;
    if (filtered) {
      Check(table->filter_policy->ValidateOptions(changed, changed));
    }
    if (changed.memtable_factory != family.memtable_factory &&
        changed.memtable_factory != nullptr) {
      Check(changed.memtable_factory->ValidateOptions(changed, changed));
    }

    if (comparator == nullptr) comparator = changed.comparator;
    if (own == nullptr) {
      changed.table_factory = family.table_factory;
      if (filtered) {
        exceptions_.emplace_back(
            "families whose tables are not plainly block-based keep them");
      }
    } else if (filtered && table->filter_policy != own->filter_policy &&
               !EqualKeysAreIdentical(*comparator)) {
      table->filter_policy = own->filter_policy;
      exceptions_.push_back(
          std::string("families keep their own SST filter under ") +
          comparator->Name() +
          ", where keys with different bytes may be equal");
    }
    family = changed;
  }

  const char* const text_;
  rocks::Status status_;
  // Where the string was not applied in full, and why.
  std::vector<std::string> exceptions_;
  std::vector<std::shared_ptr<const void>> copies_;
};

}  // namespace

Overlay* NewStringOverlay(const char* text) {
  return new (std::nothrow) StringOverlay(text);
}

}  // namespace aleph::internal
