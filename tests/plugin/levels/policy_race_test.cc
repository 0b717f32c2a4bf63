// Several threads use one filter policy at once, for ThreadSanitizer. That tool
// cannot see the synchronisation inside an installed RocksDB, so there is no
// database here. The threads make the calls that RocksDB's flushes,
// compactions, reads, opens and SetOptions() would make.

#include <gtest/gtest.h>
#include <rocksdb/convenience.h>
#include <rocksdb/env.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "aleph/rocksdb.h"
#include "plugin/compat/cache.h"
#include "plugin/compat/filter_bits.h"
#include "plugin/listener/known_tree.h"
#include "plugin/policy/announcement.h"
#include "plugin/policy/size_classes.h"
#include "tests/plugin/support/open.h"

namespace aleph::test {
namespace {

// Counts the files that got a rate by level. The counter is relaxed, since any
// synchronisation of the test's own could hide a race in the policy.
struct CountingLogger : rocks::Logger {
  using Logger::Logv;
  void Logv(const char* format, va_list arguments) override {
    std::array<char, 256> line{};
    (void)std::vsnprintf(line.data(), line.size(), format, arguments);
    if (std::strstr(line.data(), " share=") != nullptr) {
      files_by_level.fetch_add(1, std::memory_order_relaxed);
    }
  }

  std::atomic<int> files_by_level{0};
};

constexpr int kRounds = 60;

// Calls `work` on each of `count` threads in each of kRounds rounds. No thread
// begins a round before all have finished the previous one, so their work
// interleaves however they are scheduled. That wait uses relaxed atomics, which
// ThreadSanitizer does not take for synchronisation.
void RunRounds(int count,
               const std::function<void(int thread, int round)>& work) {
  std::atomic<int> finished{0};
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < kRounds; ++round) {
        while (finished.load(std::memory_order_relaxed) < round * count) {
          std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
        work(thread, round);
        finished.fetch_add(1, std::memory_order_relaxed);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

class PolicyRace : public testing::TestWithParam<const char*> {
 protected:
  static constexpr int kWriters = 4;
  // Every file spans the keys below this, so that all files overlap.
  static constexpr int kKeySpace = 4800;
  static constexpr int kPartitions = 2;

  void SetUp() override {
    ASSERT_TRUE(RegisterPlugin().ok());
    ASSERT_TRUE(
        rocks::FilterPolicy::CreateFromString({}, GetParam(), &policy_).ok());
    table_.optimize_filters_for_memory = true;
    table_.block_cache = rocks::NewLRUCache(64 << 20);
    table_.cache_usage_options.options.charged =
        rocks::CacheEntryRoleOptions::Decision::kEnabled;
  }

  // In each round, each of kWriters threads writes a file and reads it back.
  // Two more threads call `meanwhile`, and then query a reader that they share.
  void WriteFilesWhile(const std::function<void(int round)>& meanwhile) {
    const std::string block = WriteAndReadFile(0, 0);
    const std::unique_ptr<rocks::FilterBitsReader> shared_reader(
        policy_->GetFilterBitsReader(block));
    RunRounds(kWriters + 2, [&](int thread, int round) {
      if (thread < kWriters) {
        WriteAndReadFile(thread, round);
        return;
      }
      meanwhile(round);
      EXPECT_TRUE(shared_reader->MayMatch(keys_[kKeySpace / 2 + 8 * round]));
    });
    EXPECT_EQ(table_.block_cache->GetPinnedUsage(), 0U);
  }

  // What DB::Open() does with the policy. Every tenth round brings a prefix
  // extractor that the policy has not seen.
  void OpenAnotherDatabase(int round) {
    rocks::DBOptions database;
    database.info_log = std::make_shared<CountingLogger>();
    rocks::ColumnFamilyOptions family;
    family.prefix_extractor.reset(
        rocks::NewFixedPrefixTransform(1 + round / 10));
    EXPECT_TRUE(policy_->ValidateOptions(database, family).ok());
  }

  int FilesByLevel() const {
    return loggers_[0].files_by_level + loggers_[1].files_by_level;
  }

  std::shared_ptr<const rocks::FilterPolicy> policy_;
  // If set, each writer also makes the listener's calls for its file.
  std::shared_ptr<internal::KnownTree> known_;

 private:
  // The rounds go through two databases with two column families each. In one
  // round all writers have the same column family, and each has its own level.
  // Returns the file's last partition.
  std::string WriteAndReadFile(int writer, int round) {
    rocks::FilterBuildingContext context(table_);
    context.info_log = &loggers_[round % 2];
    context.column_family_name = round / 2 % 2 == 0 ? "default" : "other";
    // Level 0 is a flush. Each level has twice the keys of the one above.
    const int level = (writer + round / 4) % 4;
    const int stride = 8 >> level;
    context.level_at_creation = level;
    context.is_bottommost = level == 3;
    context.reason = level == 0 ? rocks::TableFileCreationReason::kFlush
                                : rocks::TableFileCreationReason::kCompaction;
    const int job = round * kWriters + writer;
    const auto number = static_cast<uint64_t>(job);
    if (known_ != nullptr) {
      known_->BeginJob(job, {number - kWriters});
      internal::ThisThreadsFile() = {context.column_family_name, known_, number,
                                     job};
    }
    std::unique_ptr<rocks::FilterBitsBuilder> builder(
        policy_->GetBuilderWithContext(context));
    internal::ThisThreadsFile() = {};

    std::string block;
    constexpr int kSpan = kKeySpace / kPartitions;
    for (int begin = 0; begin < kKeySpace; begin += kSpan) {
      for (int i = begin; i < begin + kSpan; i += stride) {
        builder->AddKey(keys_[i]);
      }
      std::this_thread::yield();
      std::unique_ptr<const char[]> buffer;
      block = builder->Finish(&buffer).ToString();
      const std::unique_ptr<rocks::FilterBitsReader> reader(
          policy_->GetFilterBitsReader(block));
      for (int i = begin; i < begin + kSpan; i += stride) {
        EXPECT_TRUE(reader->MayMatch(keys_[i])) << "a false negative";
      }
    }
    builder.reset();
    if (known_ != nullptr) {
      known_->EndJob(job, internal::KnownTree::Levels{{number, level}});
    }
    return block;
  }

  const std::vector<std::string> keys_ = [] {
    std::vector<std::string> keys(kKeySpace);
    for (int i = 0; i < kKeySpace; ++i) keys[i] = Key(i);
    return keys;
  }();
  rocks::BlockBasedTableOptions table_;
  std::array<CountingLogger, 2> loggers_;
};

// With prefixes=false, builders and readers consult the policy's list of prefix
// extractors.
INSTANTIATE_TEST_SUITE_P(
    , PolicyRace,
    testing::Values("{id=alephfilter;auto_rates=true;prefixes=false}",
                    "{id=alephfilter;budget_bits_per_key=10}"),
    [](const auto& policy) { return policy.index == 0 ? "Auto" : "Budget"; });

TEST_P(PolicyRace, WhileOtherDatabasesOpen) {
  WriteFilesWhile([this](int round) { OpenAnotherDatabase(round); });
  // Under a budget, a family gets one rate until its last level is written.
  EXPECT_GE(FilesByLevel(), kRounds);
}

TEST_P(PolicyRace, WhileTheListenerListsFiles) {
  known_ = std::make_shared<internal::KnownTree>();
  WriteFilesWhile([this](int round) {
    const uint64_t old = 1'000'000 + round;
    known_->Describe(old,
                     {{{Key(0), Key(kKeySpace)}, 1e4, {0.02, 6, 1e4}, 5, old}});
    EXPECT_EQ(known_->HasFilter(old), true);
    known_->SetFiles({{old, 5}});
    known_->Delete(old - 1);
  });
  EXPECT_EQ(FilesByLevel(), 1 + kWriters * kRounds);
}

TEST_P(PolicyRace, WhileOptionsChange) {
  // As SetOptions() changes "table_factory.filter_policy.<option>" in place.
  constexpr std::array kChanges = {
      "layout=quotient;prefixes=false",
      "write_as=bloomfilter:10",
      "write_as=ribbonfilter:10;prefixes=true",
      "write_as=;auto_rates=;budget_bits_per_key=12",
      "layout=;auto_rates=true;rate=0.02",
      "auto_rates=false;bits_per_key=8",
      "auto_rates=true"};
  rocks::ConfigOptions config;
  config.mutable_options_only = true;
  auto& policy = const_cast<rocks::FilterPolicy&>(*policy_);
  OpenAnotherDatabase(0);
  WriteFilesWhile([&](int round) {
    const char* change = kChanges[round % kChanges.size()];
    EXPECT_TRUE(policy.ConfigureFromString(config, change).ok()) << change;
    // SetOptions() then saves an OPTIONS file.
    EXPECT_NE(policy.ToString({}).find("alephfilter"), std::string::npos);
  });
  // In 2 rounds of every 7, the options have rates by level both before and
  // after the change. In each, at least the bottommost file gets its own rate.
  EXPECT_GE(FilesByLevel(), kRounds / 7 * 2);
}

// The builders of a policy share one SizeClassFitter. A sanitizer's malloc has
// no size classes, so the tests above do not reach the fitter's shared state.
TEST(SizeClassRace, KeepsTheMeanRate) {
  constexpr int kThreads = 4;
  constexpr double kRate = 0.01;
  internal::SizeClassFitter fitter(
      [](size_t bytes) { return (bytes + 255) / 256 * 256; });
  std::array<double, kThreads> excess{};  // Over kRate, summed over the keys.
  std::array<int, kThreads> rounded_down{};
  RunRounds(kThreads, [&](int thread, int round) {
    const int keys = 1000 + 10 * round + thread;
    internal::BlockBuilder builder({kRate, Layout::kCompact});
    for (int i = 0; i < keys; ++i) builder.Add(i * 0x9e3779b97f4a7c15);
    const internal::BuildPlan natural = builder.Plan();
    const internal::BuildPlan fitted =
        fitter.Fit(builder, natural, internal::SizeClassFitter::Keep::kRate);
    excess[thread] += keys * (fitted.block.rate - kRate);
    rounded_down[thread] += fitted.bytes < natural.bytes;
  });
  EXPECT_LE(std::accumulate(excess.begin(), excess.end(), 0.0), 0);
  EXPECT_GT(std::accumulate(rounded_down.begin(), rounded_down.end(), 0), 0);
}

}  // namespace
}  // namespace aleph::test
