// A program that uses RocksDB and knows nothing of aleph. It takes its options
// from the database's OPTIONS file.
//
//   host read DB KEYS [LIBRARY]   loads LIBRARY, then reads Key(0) to Key(KEYS)
//   host waste DB KEYS POLICY     reads them under this filter_policy, and also
//                                 counts the wasted reads
//   host compact DB OUTPUT JOB    runs the compaction in the file JOB, and
//                                 replaces that file with the result

#include <dlfcn.h>
#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/statistics.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/options_util.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "tests/plugin/support/open.h"

namespace aleph::test {
namespace {

void ExitOnError(const rocks::Status& status) {
  if (status.ok()) return;
  std::printf("%s\n", status.ToString().c_str());
  std::exit(EXIT_FAILURE);
}

rocks::Options SavedOptions(const std::string& path) {
  rocks::DBOptions options;
  std::vector<rocks::ColumnFamilyDescriptor> families;
  ExitOnError(rocks::LoadLatestOptions({}, path, &options, &families));
  return {options, families.at(0).options};
}

void LookUp(rocks::Options options, const std::string& path, int keys) {
  options.statistics = rocks::CreateDBStatistics();
  options.max_open_files = 100;
  std::unique_ptr<rocks::DB> db;
  ExitOnError(rocks::DB::OpenForReadOnly(options, path, Opened(db).out()));
  int found = 0;
  for (int i = 0; i < keys; ++i) {
    std::string value;
    found += db->Get({}, Key(i), &value).ok() ? 1 : 0;
  }
  const auto count = [&](rocks::Tickers ticker) {
    return options.statistics->getTickerCount(ticker);
  };
  std::printf("found %d %s, wasted %" PRIu64 "\n", found,
              count(rocks::BLOOM_FILTER_USEFUL) > 0 ? "filtered" : "unfiltered",
              count(rocks::BLOOM_FILTER_FULL_POSITIVE) -
                  count(rocks::BLOOM_FILTER_FULL_TRUE_POSITIVE));
}

void Waste(const std::string& path, int keys, const std::string& policy) {
  rocks::Options options;
  ExitOnError(rocks::GetOptionsFromString(
      rocks::ConfigOptions(), options,
      "block_based_table_factory={filter_policy=" + policy + "}", &options));
  LookUp(options, path, keys);
}

void Read(const std::string& path, int keys) {
  const rocks::Options options = SavedOptions(path);
  const auto& policy =
      options.table_factory->GetOptions<rocks::BlockBasedTableOptions>()
          ->filter_policy;
  std::printf("policy %s\nmemtable %s\n",
              policy != nullptr ? policy->ToString({}).c_str() : "none",
              options.memtable_factory->ToString({}).c_str());
  std::printf("listeners [%s]\n", ListenerNames(options).c_str());
  LookUp(options, path, keys);
}

void Compact(const std::string& path, const std::string& output,
             const std::string& job_file) {
  rocks::CompactionServiceOptionsOverride overrides;
  overrides.table_factory = SavedOptions(path).table_factory;
  std::string job;
  std::string result;
  ExitOnError(rocks::ReadFileToString(overrides.env, job_file, &job));
  ExitOnError(rocks::DB::OpenAndCompact(path, output, job, &result, overrides));
  ExitOnError(rocks::WriteStringToFile(overrides.env, result, job_file));
}

}  // namespace
}  // namespace aleph::test

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.at(0) == "compact") {
    aleph::test::Compact(arguments.at(1), arguments.at(2), arguments.at(3));
    return EXIT_SUCCESS;
  }
  if (arguments[0] == "waste") {
    aleph::test::Waste(arguments.at(1), std::stoi(arguments.at(2)),
                       arguments.at(3));
    return EXIT_SUCCESS;
  }
  if (arguments.size() > 3) {
    void* library = dlopen(arguments[3].c_str(), RTLD_NOW);
    // The factories that the library registered must still work after
    // dlclose().
    if (library == nullptr || dlclose(library) != 0) {
      std::printf("%s\n", dlerror());
      return EXIT_FAILURE;
    }
  }
  aleph::test::Read(arguments.at(1), std::stoi(arguments.at(2)));
  return EXIT_SUCCESS;
}
