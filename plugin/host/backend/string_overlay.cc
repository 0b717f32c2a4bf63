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

// Prints, as one line, those of the remarks that this process has not yet made.
void RemarkOnce(const Remarks& remarks) {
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

class StringOverlay final : public Overlay {
 public:
  explicit StringOverlay(const PreloadVariables& variables)
      : variables_(variables) {}

  const rocks::Options& Over(const rocks::Options& options) override {
    return Changed(options, [&](rocks::Options& copy) {
      ChangeDatabase(copy);
      ChangeFamily(&rocks::kDefaultColumnFamilyName, copy);
    });
  }

  const rocks::DBOptions& Over(const rocks::DBOptions& options) override {
    return Changed(options,
                   [&](rocks::DBOptions& copy) { ChangeDatabase(copy); });
  }

  const Families& Over(const Families& families) override {
    return Changed(families, [&](Families& copy) {
      for (auto& family : copy) ChangeFamily(&family.name, family.options);
      TryStringsOfOthers(families);
    });
  }

  const rocks::ColumnFamilyOptions& Over(
      const rocks::ColumnFamilyOptions& options,
      const std::string* name) override {
    return Changed(options, [&](rocks::ColumnFamilyOptions& copy) {
      ChangeFamily(name, copy);
    });
  }

  const rocks::Options& Over(const rocks::Options& options,
                             const rocks::Comparator* comparator,
                             const rocks::ColumnFamilyHandle* family) override {
    return Changed(options, [&](rocks::Options& copy) {
      ChangeDatabase(copy);
      ChangeFamily(family != nullptr ? &family->GetName() : nullptr, copy,
                   comparator);
    });
  }

  void Note(const rocks::ColumnFamilyOptions& family) override {
    Try([&] { NoteFamily(family); });
  }

  bool Failed() const override { return !status_.ok(); }

  void Report() override {
    Try([&] {
      if (Failed()) return RemarkOnce({status_.ToString()});
      const std::string variable = *variables_.options != '\0'
                                       ? kOptionsVariable
                                       : kFamilyOptionsVariable;
      remarks_.insert(remarks_.begin(), variable +
                                            " is in effect under RocksDB " +
                                            rocks::GetRocksVersionAsString());
      RemarkOnce(remarks_);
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

  template <typename T, typename Change>
  const T& Changed(const T& original, const Change& change) {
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

  void Check(const OptionMap& named, const rocks::Status& status) {
    if (!status.ok()) status_ = strings_->Explain(named, status);
  }

  void ChangeDatabase(rocks::DBOptions& database) {
    if (Failed()) return;
    const OptionMap& named = strings_->ForDatabase();
    Check(named, LayOver(named, database, remarks_));
  }

  void ChangeFamily(const std::string* name, rocks::ColumnFamilyOptions& family,
                    const rocks::Comparator* comparator = nullptr) {
    if (Failed()) return;
    const OptionMap& named = strings_->ForFamily(name);
    Check(named, LayOver(named, family, comparator, remarks_));
    NoteFamily(family);
    if (name != nullptr && strings_->Own().count(*name) != 0) {
      remarks_.push_back("the family '" + *name + "' has its own string");
    }
  }

  // A mistake in a string that no family of this open has used fails the open
  // too, rather than some later call. A mistaken name can only be pointed out.
  void TryStringsOfOthers(const Families& families) {
    const auto try_out = [&](const OptionMap& named) {
      rocks::ColumnFamilyOptions unused;
      Remarks unsaid;
      if (!Failed()) Check(named, LayOver(named, unused, nullptr, unsaid));
    };
    size_t with_own = 0;
    for (const auto& own : strings_->Own()) {
      if (std::any_of(
              families.begin(), families.end(),
              [&](const auto& family) { return family.name == own.first; })) {
        ++with_own;
        continue;
      }
      try_out(own.second);
      remarks_.push_back("no family '" + own.first + "' is in this open");
    }
    if (with_own == families.size()) try_out(strings_->ForFamily(nullptr));
  }

  const PreloadVariables variables_;
  // Read only when there are options to change.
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
