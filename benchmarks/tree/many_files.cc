// Usage: aleph_many_files [FILES]
//
// Times rates by level in a column family of very many small files, which are
// kept in memory. For each setting it fills the last level with FILES files,
// 100,000 by default, and then writes random keys. It prints the mean time that
// RocksDB's threads spend in aleph's listener and filter builder, beside that
// of `alephfilter:10`, which has no rates by level. The two flushes that fill
// the tree hold millions of keys each, and the later ones 128.

#include <rocksdb/env.h>
#include <rocksdb/listener.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <stdexcept>
#include <utility>

#include "benchmarks/tree/forwarding_policy.h"
#include "benchmarks/tree/tree.h"
#include "plugin/compat/forwarding_builder.h"
#include "plugin/listener/listener.h"

namespace aleph::tree {
namespace {

constexpr uint64_t kKeysPerFile = 128;
constexpr int kFlushes = 400;

// The time in aleph, and the files written, for one kind of job.
struct Account {
  double MillisecondsPerFile() const { return 1e-6 * nanoseconds / files; }

  std::atomic<int64_t> nanoseconds{0};
  std::atomic<int64_t> files{0};
};
Account flushes;
Account compactions;

Account& AccountOf(rocksdb::TableFileCreationReason reason) {
  return reason == rocksdb::TableFileCreationReason::kFlush ? flushes
                                                            : compactions;
}

// Charges the time for which it exists, with any waits for locks.
class Charge {
 public:
  explicit Charge(Account& account) : account_(account) {}
  ~Charge() {
    account_.nanoseconds +=
        (Clock::now() - start_) / std::chrono::nanoseconds(1);
  }

 private:
  using Clock = std::chrono::steady_clock;
  Account& account_;
  const Clock::time_point start_ = Clock::now();
};

// Leaves out AddKey(), whose time does not depend on the tree.
class TimedBuilder : public internal::ForwardingBuilder {
 public:
  TimedBuilder(const rocksdb::FilterPolicy& policy,
               const rocksdb::FilterBuildingContext& context)
      : account_(AccountOf(context.reason)) {
    ++account_.files;
    const Charge charge(account_);
    inner_.reset(policy.GetBuilderWithContext(context));
  }
  ~TimedBuilder() override {
    const Charge charge(account_);
    inner_.reset();
  }

  using ForwardingBuilder::Finish;
  rocksdb::Slice Finish(std::unique_ptr<const char[]>* buffer,
                        rocksdb::Status* status) override {
    const Charge charge(account_);
    return inner_->Finish(buffer, status);
  }

 private:
  Account& account_;
};

struct TimedPolicy : ForwardingPolicy {
  using ForwardingPolicy::ForwardingPolicy;

  const char* Name() const override { return "TimedPolicy"; }
  rocksdb::FilterBitsBuilder* GetBuilderWithContext(
      const rocksdb::FilterBuildingContext& context) const override {
    return new TimedBuilder(inner(), context);
  }
};

struct TimedListener : rocksdb::EventListener {
  using Db = rocksdb::DB*;
  void OnFlushBegin(Db db, const rocksdb::FlushJobInfo& info) override {
    const Charge charge(flushes);
    inner->OnFlushBegin(db, info);
  }
  void OnFlushCompleted(Db db, const rocksdb::FlushJobInfo& info) override {
    const Charge charge(flushes);
    inner->OnFlushCompleted(db, info);
  }
  void OnCompactionBegin(Db db,
                         const rocksdb::CompactionJobInfo& info) override {
    const Charge charge(compactions);
    inner->OnCompactionBegin(db, info);
  }
  void OnCompactionCompleted(Db db,
                             const rocksdb::CompactionJobInfo& info) override {
    const Charge charge(compactions);
    inner->OnCompactionCompleted(db, info);
  }
  void OnTableFileCreationStarted(
      const rocksdb::TableFileCreationBriefInfo& info) override {
    const Charge charge(AccountOf(info.reason));
    inner->OnTableFileCreationStarted(info);
  }
  void OnTableFileCreated(const rocksdb::TableFileCreationInfo& info) override {
    const Charge charge(AccountOf(info.reason));
    inner->OnTableFileCreated(info);
  }
  void OnTableFileDeleted(const rocksdb::TableFileDeletionInfo& info) override {
    const Charge charge(compactions);
    inner->OnTableFileDeleted(info);
  }

  std::unique_ptr<rocksdb::EventListener> inner = internal::MakeListener();
};

void Report(const char* phase, Tree& tree) {
  rocksdb::ColumnFamilyMetaData family;
  tree.db().GetColumnFamilyMetaData(&family);
  std::printf(
      "  %-12s %7zu files %9.3f ms for a flush %7.3f ms for a compaction's "
      "file\n",
      phase, family.file_count, flushes.MillisecondsPerFile(),
      compactions.MillisecondsPerFile());
  (void)std::fflush(stdout);
  for (Account* account : {&flushes, &compactions}) {
    account->nanoseconds = account->files = 0;
  }
}

void Run(const char* policy, bool listener, uint64_t files) {
  std::printf("%s, %s the listener\n", policy, listener ? "with" : "without");
  const std::unique_ptr<rocksdb::Env> env(
      rocksdb::NewMemEnv(rocksdb::Env::Default()));
  Recipe recipe;
  recipe.policy = [policy] {
    return std::make_shared<TimedPolicy>(PolicyNamed(policy)());
  };
  recipe.adjust = [&](rocksdb::Options& options,
                      rocksdb::BlockBasedTableOptions& table) {
    options.env = env.get();
    options.info_log_level = rocksdb::WARN_LEVEL;
    options.force_consistency_checks = false;
    table.block_size = 256;
    options.target_file_size_base = 24 * kKeysPerFile;
    // One level above the last. Each job takes RocksDB time in proportion to
    // the files, so moves through more levels would take hours.
    options.max_bytes_for_level_base =
        (1 + files / 5) * options.target_file_size_base;
    options.listeners.clear();
    if (listener) {
      options.listeners.push_back(std::make_shared<TimedListener>());
    }
  };
  recipe.keys_per_flush = files * kKeysPerFile / 2;
  // Later keys fall in a narrow range. Spread over all files, they would make
  // RocksDB end each file of the upper level after a few keys.
  recipe.place = [files](uint64_t number, uint64_t random) {
    return number < files * kKeysPerFile ? random : random / (1 + files / 100);
  };
  recipe.shape = Shape::kBulkLoad;
  Tree tree("/db", recipe);
  tree.Flush();
  tree.Flush();
  if (!tree.db().CompactRange({}, nullptr, nullptr).ok() ||
      !tree.db().EnableAutoCompaction({tree.family()}).ok()) {
    throw std::runtime_error("the compaction failed");
  }
  Report("filling", tree);
  tree.recipe().keys_per_flush = kKeysPerFile;
  tree.recipe().shape = Shape::kLeveled;
  for (int i = 0; i < kFlushes; ++i) tree.Flush();
  Report("writing", tree);
  tree.LookUp(10'000);  // Checks the answers.
  // Only the listener has work to do for the files that it finds on opening.
  if (!listener) return;
  tree.Open();
  for (int i = 0; i < kFlushes; ++i) tree.Flush();
  Report("reopened", tree);
}

}  // namespace
}  // namespace aleph::tree

int main(int argc, char** argv) try {
  const uint64_t files =
      argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 100'000;
  if (argc > 2 || files == 0) {
    throw std::runtime_error("usage: aleph_many_files [FILES]");
  }
  aleph::tree::Run("alephfilter:10", false, files);
  for (const char* policy :
       {"alephfilter:10:auto", "{id=alephfilter;budget_bits_per_key=10}"}) {
    for (const bool listener : {true, false}) {
      aleph::tree::Run(policy, listener, files);
    }
  }
  return 0;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "aleph_many_files: %s\n", error.what());
  return 1;
}
