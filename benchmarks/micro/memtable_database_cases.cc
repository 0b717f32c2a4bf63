// Reads and writes of a real memtable: the plain skip list, with RocksDB's
// Bloom filter, and with aleph's.

#include <array>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <vector>

#include "benchmarks/micro/cases.h"
#include "benchmarks/micro/memtable_database.h"

namespace aleph::micro {
namespace {

constexpr std::array kMemTables = {"skiplist", "bloom", "aleph"};
constexpr size_t kMemTableEntries = MemTableDatabase::kEntries;

using MemTables = std::array<std::unique_ptr<MemTableDatabase>, 3>;

MemTables EmptyMemTables() {
  MemTables all;
  for (size_t i = 0; i < all.size(); ++i) {
    all[i] = std::make_unique<MemTableDatabase>(kMemTables[i]);
  }
  return all;
}

// The memtables are filled in turns, so that none gets better-placed memory.
const MemTables& FullMemTables() {
  static const MemTables kAll = [] {
    constexpr size_t kTurn = 10'000;
    MemTables all = EmptyMemTables();
    for (size_t i = 0; i < kMemTableEntries; i += kTurn) {
      for (const auto& db : all) db->Put(i, i + kTurn);
    }
    for (const auto& db : all) db->RequireFilter();
    return all;
  }();
  return kAll;
}

using MemTableWork =
    std::function<void(const MemTableDatabase&, size_t, size_t)>;

// Four threads divide each turn's items, and the turn is timed by the CPU time
// of the whole process. Returns each memtable's nanoseconds per item.
std::vector<double> TimeOnFourThreads(const MemTables& all, size_t items,
                                      const MemTableWork& work) {
  constexpr size_t kThreads = 4;
  constexpr size_t kEach = 1250;
  std::vector<double> nanos(all.size());
  for (size_t round = 0; round < items / (kThreads * kEach); ++round) {
    const auto turn = [&](size_t which) {
      std::array<std::future<void>, kThreads> threads;
      for (size_t i = 0; i < kThreads; ++i) {
        const size_t begin = (round * kThreads + i) * kEach;
        threads[i] = std::async(std::launch::async, work,
                                std::cref(*all[which]), begin, begin + kEach);
      }
      for (auto& thread : threads) thread.get();
    };
    const std::vector<double> seconds =
        measure::TimeRound(all.size(), round, turn, measure::ProcessCpuSeconds);
    for (size_t i = 0; i < all.size(); ++i) {
      nanos[i] += 1e9 * seconds[i] / items;
    }
  }
  return nanos;
}

// The first subject to reach a repetition measures it for all three.
void AddFourThreadRow(const std::string& row,
                      const std::function<std::vector<double>()>& measure) {
  const auto done = std::make_shared<std::map<size_t, std::vector<double>>>();
  for (size_t i = 0; i < kMemTables.size(); ++i) {
    AddRepeatedCase(row, kMemTables[i], [=] {
      std::vector<double>& nanos = (*done)[Repetition()];
      if (nanos.empty()) nanos = measure();
      return Counters{{"ns", nanos[i]}};
    });
  }
}

void AddReadRow(const std::string& row, const MemTableWork& work) {
  for (size_t i = 0; i < kMemTables.size(); ++i) {
    AddSteadyCase(row, kMemTables[i], [=]() -> Work {
      // Each repetition starts at different keys.
      return [work, &db = *FullMemTables()[i], first = Repetition() * 100'003](
                 size_t begin, size_t end) {
        work(db, first + begin, first + end);
      };
    });
  }
}

void AddRowsOfReads(bool present) {
  const std::string keys = present ? "present" : "absent";
  const auto get = [=](const auto& db, size_t begin, size_t end) {
    db.Get(present, begin, end);
  };
  const auto seek = [=](bool backward, bool reuse) {
    return [=](const auto& db, size_t begin, size_t end) {
      db.Seek({present, backward, reuse}, begin, end);
    };
  };
  AddReadRow("database/get-" + keys, get);
  AddFourThreadRow("database/get-" + keys + "-4-threads", [=] {
    return TimeOnFourThreads(FullMemTables(), kMemTableEntries / 10, get);
  });
  AddReadRow("database/seek-" + keys, seek(false, true));
  AddReadRow("database/new-iterator-seek-" + keys, seek(false, false));
  AddReadRow("database/seek-for-prev-" + keys, seek(true, false));
}

const Registration kMemTableDatabaseCases([] {
  for (const char* memtable : kMemTables) {
    AddJobCase("database/fill", memtable, kMemTableEntries, [=]() -> Work {
      return [db = std::make_shared<MemTableDatabase>(memtable)](
                 size_t begin, size_t end) { db->Put(begin, end); };
    });
  }
  AddFourThreadRow("database/fill-4-threads", [] {
    return TimeOnFourThreads(EmptyMemTables(), kMemTableEntries,
                             &MemTableDatabase::Put);
  });
  AddRowsOfReads(false);
  AddRowsOfReads(true);
  AddRatio("aleph", "skiplist");
});

}  // namespace
}  // namespace aleph::micro
