#include "plugin/host/backend/string_overlay.h"

#include <rocksdb/db.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <mutex>
#include <new>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "plugin/host/backend/lay_over.h"
#include "plugin/host/backend/option_strings.h"

namespace aleph::internal {
namespace {

// Prints the remarks on one line of standard error, omitting any that this
// process has already printed.
void PrintOnce(const Remarks& remarks) {
  // Never destroyed: a database may be opened while the process exits.
  static auto* const kMutex = new std::mutex;
  static auto* const kPrinted = new std::set<std::string>;
  const std::lock_guard lock(*kMutex);
  std::string line;
  for (const std::string& remark : remarks) {
    if (kPrinted->insert(remark).second) {
      line += (line.empty() ? "" : "; ") + remark;
    }
  }
  if (line.empty()) return;
  (void)std::fprintf(stderr, "libaleph_preload.so: %s\n", line.c_str());
}

class StringOverlay final : public Overlay {
 public:
  explicit StringOverlay(const PreloadVariables& variables)
      : variables_(variables) {}

  const rocks::Options& Apply(const rocks::Options& options) override {
    return ChangedCopy(options, [&](rocks::Options& copy) {
      ChangeDatabase(copy);
      ChangeFamily(&rocks::kDefaultColumnFamilyName, copy);
    });
  }

  const rocks::DBOptions& Apply(const rocks::DBOptions& options) override {
    return ChangedCopy(options,
                       [&](rocks::DBOptions& copy) { ChangeDatabase(copy); });
  }

  const Families& Apply(const Families& families) override {
    return ChangedCopy(families, [&](Families& copy) {
      for (auto& family : copy) ChangeFamily(&family.name, family.options);
      ValidateUnusedStrings(families);
    });
  }

  const rocks::ColumnFamilyOptions& Apply(
      const rocks::ColumnFamilyOptions& options,
      const std::string* name) override {
    return ChangedCopy(options, [&](rocks::ColumnFamilyOptions& copy) {
      ChangeFamily(name, copy);
    });
  }

  const rocks::Options& Apply(
      const rocks::Options& options, const rocks::Comparator* comparator,
      const rocks::ColumnFamilyHandle* family) override {
    return ChangedCopy(options, [&](rocks::Options& copy) {
      ChangeDatabase(copy);
      ChangeFamily(family != nullptr ? &family->GetName() : nullptr, copy,
                   comparator);
    });
  }

  void ShowToPolicy(const rocks::ColumnFamilyOptions& family) override {
    Try([&] { NoteFamily(family); });
  }

  bool Failed() const override { return !status_.ok(); }

  void Report() override {
    Try([&] {
      if (Failed()) return PrintOnce({status_.ToString()});
      const std::string variable = *variables_.options != '\0'
                                       ? kOptionsVariable
                                       : kFamilyOptionsVariable;
      remarks_.insert(remarks_.begin(), variable +
                                            " is in effect under RocksDB " +
                                            rocks::GetRocksVersionAsString());
      PrintOnce(remarks_);
    });
  }

  rocks::Status Error() override { return std::move(status_); }
  void Release() override { delete this; }

 private:
  template <typename Work>
  void Try(const Work& work) noexcept {
    try {
      work();
    } catch (const std::exception&) {
      if (status_.ok()) status_ = rocks::Status::MemoryLimit();
    }
  }

  // Returns a copy of `original` with `change` applied, which lives as long as
  // this object. Returns `original` itself after any failure.
  template <typename T, typename Change>
  const T& ChangedCopy(const T& original, const Change& change) {
    const T* result = &original;
    Try([&] {
      if (!strings_) status_ = strings_.emplace(variables_).status();
      const auto copy = std::make_shared<T>(original);
      change(*copy);
      copies_.push_back(copy);
      if (status_.ok()) result = copy.get();
    });
    return *result;
  }

  void RecordError(const OptionMap& named, const rocks::Status& status) {
    if (!status.ok()) status_ = strings_->Explain(named, status);
  }

  void ChangeDatabase(rocks::DBOptions& database) {
    if (Failed()) return;
    const OptionMap& named = strings_->ForDatabase();
    RecordError(named, LayOver(named, database, remarks_));
  }

  void ChangeFamily(const std::string* name, rocks::ColumnFamilyOptions& family,
                    const rocks::Comparator* comparator = nullptr) {
    if (Failed()) return;
    const OptionMap& named = strings_->ForFamily(name);
    RecordError(named, LayOver(named, family, comparator, remarks_));
    NoteFamily(family);
    if (name != nullptr && strings_->PerFamily().count(*name) != 0) {
      remarks_.push_back("the family '" + *name + "' has its own string");
    }
  }

  // Validates the option strings that apply to none of `families`, so that a
  // mistake in one fails this open instead of some later call. An unknown
  // column family name only gets a remark, since that family may be created
  // later.
  void ValidateUnusedStrings(const Families& families) {
    const auto validate = [&](const OptionMap& named) {
      rocks::ColumnFamilyOptions unused;
      Remarks ignored;
      if (Failed()) return;
      RecordError(named, LayOver(named, unused, nullptr, ignored));
    };
    size_t families_with_entry = 0;
    for (const auto& entry : strings_->PerFamily()) {
      if (std::any_of(
              families.begin(), families.end(),
              [&](const auto& family) { return family.name == entry.first; })) {
        ++families_with_entry;
        continue;
      }
      validate(entry.second);
      remarks_.push_back("no family '" + entry.first + "' is in this open");
    }
    if (families_with_entry == families.size()) {
      validate(strings_->ForFamily(nullptr));
    }
  }

  const PreloadVariables variables_;
  // Parsed by the first call of Apply().
  std::optional<OptionStrings> strings_;
  rocks::Status status_;
  Remarks remarks_;
  std::vector<std::shared_ptr<const void>> copies_;
};

}  // namespace

Overlay* NewStringOverlay(const PreloadVariables& variables) {
  return new (std::nothrow) StringOverlay(variables);
}

}  // namespace aleph::internal
