// The functions that the Rust crate needs beyond aleph's C API. They are
// private to the crate, whose src/ffi.rs declares them.

#include <rocksdb/table.h>
#include <rocksdb/utilities/stackable_db.h>

#include <new>
#include <string>

#include "aleph/rocksdb.h"
#include "plugin/c_errors.h"
#include "plugin/compat/c_handles.h"
#include "plugin/host/backend/lay_over.h"
#include "plugin/memtable/memtable_factory.h"
#include "plugin/policy/filter_policy.h"

namespace aleph::internal {
namespace {

// Sets the option `name` to `text`, by the rules of the preload. `find` returns
// aleph's object of that kind in a set of options, or null. Unless that object
// is then a new one, this fails and leaves `options` unchanged.
template <typename Find>
rocks::Status SetAlephObject(rocks::Options& options, const char* name,
                             const char* text, const char* id,
                             const Find& find) {
  rocks::Status status = RegisterPlugin();
  if (!status.ok()) return status;
  rocks::Options changed = options;
  Remarks remarks;
  status = LayOver({{name, text}}, changed, nullptr, remarks);
  if (!status.ok()) return status;
  if (find(changed) == nullptr || find(changed) == find(options)) {
    return rocks::Status::InvalidArgument(
        std::string("cannot set \"") + text + '"',
        remarks.empty() ? std::string("expected ") + id : remarks.front());
  }
  options = changed;
  return status;
}

const AlephFilterPolicy* PolicyIn(const rocks::Options& options) {
  const auto* table =
      options.table_factory->GetOptions<rocks::BlockBasedTableOptions>();
  if (table == nullptr) return nullptr;
  return AlephFilterPolicy::From(table->filter_policy.get());
}

const AlephMemTableFactory* MemTablesIn(const rocks::Options& options) {
  return AlephMemTableFactory::From(options.memtable_factory.get());
}

// A database that only records whether it was asked for a snapshot.
class DecoyDb final : public rocks::StackableDB {
 public:
  DecoyDb() : StackableDB(static_cast<rocks::DB*>(nullptr)) {}

  const rocks::Snapshot* GetSnapshot() override {
    asked_ = true;
    return nullptr;
  }
  void ReleaseSnapshot(const rocks::Snapshot* /*snapshot*/) override {}
  bool asked() const { return asked_; }

 private:
  bool asked_ = false;
};

// Begins as rocksdb_t and rocksdb_transactiondb_t do.
struct DecoyHandle {
  rocks::DB* database = &decoy;
  DecoyDb decoy;
};

}  // namespace
}  // namespace aleph::internal

extern "C" {

void aleph_rust_set_policy(rocksdb_options_t* handle, const char* text,
                           char** errptr) {
  namespace internal = aleph::internal;
  internal::ReportErrors(errptr, [&] {
    return internal::SetAlephObject(
        internal::Unwrap(handle), "block_based_table_factory.filter_policy",
        text, internal::PolicySettings::kId, internal::PolicyIn);
  });
}

void aleph_rust_set_memtable(rocksdb_options_t* handle, const char* text,
                             char** errptr) {
  namespace internal = aleph::internal;
  internal::ReportErrors(errptr, [&] {
    return internal::SetAlephObject(
        internal::Unwrap(handle), "memtable_factory", text,
        internal::MemTableSettings::kId, internal::MemTablesIn);
  });
}

// Null if memory runs out.
void* aleph_rust_create_decoy() {
  return new (std::nothrow) aleph::internal::DecoyHandle;
}

bool aleph_rust_decoy_was_asked(void* handle) {
  return static_cast<aleph::internal::DecoyHandle*>(handle)->decoy.asked();
}

void aleph_rust_destroy_decoy(void* handle) {
  delete static_cast<aleph::internal::DecoyHandle*>(handle);
}

}  // extern "C"
