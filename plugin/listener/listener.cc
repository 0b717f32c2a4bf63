// Keeps a KnownTree and LevelRanges for each column family, from RocksDB's
// events.
//
// Some changes have no event that describes them, such as an ingestion or
// CompactFiles(). So the listener also lists the database's files now and then.
// It calls a DB only inside a callback that passes that DB, because it is not
// told when one closes.

#include "plugin/listener/listener.h"

#include <rocksdb/db.h>

#include <cstdlib>
#include <exception>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/scan/format.h"
#include "plugin/listener/known_tree.h"
#include "plugin/listener/old_files.h"
#include "plugin/policy/announcement.h"
#include "plugin/policy/recently_used.h"

namespace aleph::internal {
namespace {

// A listing is due after one event for this many files of the database. So each
// event pays for listing 64 files, however many there are.
constexpr size_t kFilesPerEvent = 64;

// The last level has a quarter of the bytes or more, unless it has just begun.
constexpr uint64_t kLastLevelDivisor = 4;

// A file's name is its number and an extension.
uint64_t NumberOf(const std::string& path) {
  return std::strtoull(path.c_str() + path.rfind('/') + 1, nullptr, 10);
}

struct Family {
  uint32_t id = 0;
  // Null while the family's filter policy does not use rates by level.
  std::shared_ptr<KnownTree> tree = std::make_shared<KnownTree>();
  // Null while the family has no `alephscan`.
  std::shared_ptr<LevelRanges> ranges = std::make_shared<LevelRanges>();
  bool listed = false;
  bool lacks_filters = false;
};

// One session of one database. Lock `mutex` for everything.
struct Database {
  // Returns the family's tree, brought up to date, or null.
  KnownTree* BeginJob(rocks::DB& db, const std::string& name, uint32_t id);
  void List(rocks::DB& db);

  std::mutex mutex;
  std::string session;
  std::map<std::string, Family> families;
  size_t listed_files = 0;
  size_t events = 0;  // Since the last listing.
};

KnownTree* Database::BeginJob(rocks::DB& db, const std::string& name,
                              uint32_t id) {
  std::string now;
  db.GetDbSessionId(now).PermitUncheckedError();
  if (std::exchange(session, now) != now) families.clear();
  // Another id means that the family has been dropped and created again.
  if (families[name].id != id) families[name] = {id};
  const Family& family = families[name];
  if (family.tree == nullptr && family.ranges == nullptr) return nullptr;
  if (!family.listed || ++events * kFilesPerEvent >= listed_files) List(db);
  return family.tree.get();
}

void Update(rocks::DB& db, const ListedFiles& files, Family& family) {
  std::map<int, ListedFiles> old_by_level;
  for (const auto* file : files) {
    if (family.tree->HasFilter(file->file_number)) continue;
    old_by_level[file->level].push_back(file);
  }
  for (const auto& [level, old] : old_by_level) {
    DescribeOldFiles(db, old, *family.tree);
  }
  KnownTree::Levels levels;
  uint64_t bytes = 0;
  uint64_t unfiltered_bytes = 0;
  for (const auto* file : files) {
    levels[file->file_number] = file->level;
    bytes += file->size;
    if (family.tree->HasFilter(file->file_number) == false) {
      unfiltered_bytes += file->size;
    }
  }
  family.tree->SetFiles(levels);
  family.lacks_filters = unfiltered_bytes > bytes / kLastLevelDivisor;
}

std::shared_ptr<LevelRanges> RangesOf(const ListedFiles& files) {
  auto ranges = std::make_shared<LevelRanges>();
  const auto cut = [](std::string_view key) {
    return key.substr(0, scan::kMostKeyBytes);
  };
  for (const auto* file : files) {
    ranges->Add(file->level, cut(file->smallestkey), cut(file->largestkey));
  }
  return ranges;
}

void Database::List(rocks::DB& db) {
  std::vector<rocks::LiveFileMetaData> files;
  db.GetLiveFilesMetaData(&files);
  std::map<std::string, ListedFiles> by_family;
  for (const auto& file : files) {
    by_family[file.column_family_name].push_back(&file);
  }
  for (auto& [name, family] : families) {
    if (family.tree != nullptr) Update(db, by_family[name], family);
    if (family.ranges != nullptr) family.ranges = RangesOf(by_family[name]);
    family.listed = true;
  }
  listed_files = files.size();
  events = 0;
}

KnownTree::Cause CauseOf(const rocks::CompactionJobInfo& info) {
  if (info.compaction_reason != rocks::CompactionReason::kManualCompaction) {
    return KnownTree::Cause::kAutomatic;
  }
  return info.base_input_level == info.output_level
             ? KnownTree::Cause::kManualRewrite
             : KnownTree::Cause::kManualMerge;
}

class AlephListener final : public rocks::EventListener {
 public:
  const char* Name() const override { return kListenerId; }

  void OnFlushBegin(rocks::DB* db, const rocks::FlushJobInfo& info) override {
    With(db->GetName(), [&](Database& database) {
      KnownTree* tree = database.BeginJob(*db, info.cf_name, info.cf_id);
      if (tree != nullptr) tree->BeginJob(info.job_id);
    });
  }

  void OnCompactionBegin(rocks::DB* db,
                         const rocks::CompactionJobInfo& info) override {
    With(db->GetName(), [&](Database& database) {
      std::vector<uint64_t> inputs;
      inputs.reserve(info.input_file_infos.size());
      for (const auto& file : info.input_file_infos) {
        inputs.push_back(file.file_number);
      }
      KnownTree* tree = database.BeginJob(*db, info.cf_name, info.cf_id);
      if (tree != nullptr) {
        tree->BeginJob(info.job_id, std::move(inputs), CauseOf(info));
      }
    });
  }

  void OnTableFileCreationStarted(
      const rocks::TableFileCreationBriefInfo& info) override {
    ThisThreadsFile() = {};
    With(info.db_name, [&](Database& database) {
      Announcement file{info.cf_name, nullptr, NumberOf(info.file_path),
                        info.job_id};
      const auto found = database.families.find(info.cf_name);
      if (found != database.families.end() &&
          info.reason != rocks::TableFileCreationReason::kRecovery) {
        const Family& family = found->second;
        // CompactFiles() and remote workers do not announce their jobs.
        if (family.tree != nullptr && family.tree->IsRunning(info.job_id)) {
          file.tracker = family.tree;
          file.lacks_filters = family.lacks_filters;
        }
        if (family.listed) file.ranges = family.ranges;
        file.flush = info.reason == rocks::TableFileCreationReason::kFlush;
      }
      ThisThreadsFile() = std::move(file);
    });
  }

  void OnTableFileCreated(const rocks::TableFileCreationInfo& info) override {
    // What was taken stays noted, in case the database has this listener twice.
    Announcement& file = ThisThreadsFile();
    file.family.reset();
    file.tracker.reset();
    file.ranges.reset();
    With(info.db_name, [&](Database& database) {
      const auto found = database.families.find(info.cf_name);
      if (found == database.families.end() || info.file_size == 0 ||
          info.reason != rocks::TableFileCreationReason::kFlush) {
        return;
      }
      Family& family = found->second;
      // Whoever uses an announcement takes that of every flush.
      const auto keep_if = [&](bool taken, auto& state) {
        using State = std::remove_reference_t<decltype(*state)>;
        if (!taken) state = nullptr;
        if (!taken || state != nullptr) return;
        state = std::make_shared<State>();
        family.listed = false;
      };
      keep_if(file.taken, family.tree);
      keep_if(file.ranges_taken, family.ranges);
    });
  }

  void OnFlushCompleted(rocks::DB* db,
                        const rocks::FlushJobInfo& info) override {
    WithTree(db->GetName(), info.cf_name, [&](KnownTree& tree) {
      tree.EndJob(info.job_id, KnownTree::Levels{{info.file_number, 0}});
    });
  }

  void OnCompactionCompleted(rocks::DB* db,
                             const rocks::CompactionJobInfo& info) override {
    WithTree(db->GetName(), info.cf_name, [&](KnownTree& tree) {
      std::optional<KnownTree::Levels> outputs;
      if (info.status.ok()) {
        outputs.emplace();
        for (const auto& file : info.output_file_infos) {
          (*outputs)[file.file_number] = file.level;
        }
      }
      tree.EndJob(info.job_id, outputs);
    });
  }

  // For DeleteFilesInRange(), a dropped family and the outputs of failed jobs.
  void OnTableFileDeleted(const rocks::TableFileDeletionInfo& info) override {
    With(info.db_name, [&](Database& database) {
      for (auto& [name, family] : database.families) {
        if (family.tree) family.tree->Delete(NumberOf(info.file_path));
      }
    });
  }

  void OnExternalFileIngested(
      rocks::DB* db,
      const rocks::ExternalFileIngestionInfo& /*info*/) override {
    With(db->GetName(), [](Database& database) { ++database.events; });
  }

 private:
  template <typename Work>
  void With(const std::string& name, const Work& work) noexcept try {
    std::unique_lock all(mutex_);
    std::shared_ptr<Database>& known = databases_[name];
    if (known == nullptr) known = std::make_shared<Database>();
    const std::shared_ptr<Database> database = known;
    all.unlock();
    const std::lock_guard one(database->mutex);
    work(*database);
  } catch (const std::exception&) {
    // Only rates can suffer, and the next listing repairs the tree.
  }

  template <typename Work>
  void WithTree(const std::string& database_name, const std::string& family,
                const Work& work) noexcept {
    With(database_name, [&](Database& database) {
      const auto found = database.families.find(family);
      if (found != database.families.end() && found->second.tree != nullptr) {
        work(*found->second.tree);
      }
    });
  }

  std::mutex mutex_;
  RecentlyUsed<std::string, std::shared_ptr<Database>> databases_;
};

}  // namespace

std::unique_ptr<rocks::EventListener> MakeListener() {
  return std::make_unique<AlephListener>();
}

}  // namespace aleph::internal
