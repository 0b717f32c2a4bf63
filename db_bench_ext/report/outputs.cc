#include "db_bench_ext/report/outputs.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/files.h"
#include "db_bench_ext/report/formats.h"

namespace aleph::bench {
namespace {

constexpr size_t kBytesSearchedForSignature = 100;

}  // namespace

void CheckOutputPath(const std::string& flag,
                     const std::filesystem::path& path) {
  if (is_directory(path)) {
    Fail("--{}={} is a folder. Name a file.", flag, path.string());
  }
  const auto target = exists(path) ? path : absolute(path).parent_path() / ".";
  if (access(target.c_str(), W_OK) != 0) {
    Fail("--{}={} cannot be written: {}", flag, path.string(),
         std::strerror(errno));
  }
  if (!is_regular_file(path) || is_empty(path)) return;
  const std::string head = ReadHead(path, kBytesSearchedForSignature);
  if (!absl::StrContains(head, kSignature) &&
      !absl::StartsWith(head, kCsvSignature)) {
    Fail(
        "--{}={} exists, and db_bench_ext did not write it. Remove it, or name "
        "another file.",
        flag, path.string());
  }
}

OutputFiles::OutputFiles(Flags& flags) {
  const std::pair<const char*, decltype(File::format)> formats[] = {
      {"json", ToJson}, {"csv", ToCsv}, {"report", ToHtml}, {"svg", ToSvg}};
  Strings paths;
  for (const auto& [flag, format] : formats) {
    const auto path = flags.Take(flag);
    if (!path) continue;
    CheckOutputPath(flag, *path);
    const auto normal = std::filesystem::absolute(*path).lexically_normal();
    if (Contains(paths, normal.string())) {
      Fail("--{}={} is also the name of another output.", flag, *path);
    }
    paths.push_back(normal);
    if (format == ToHtml || format == ToSvg) plot::RequireGnuplot();
    files_.push_back({*path, format});
  }
}

Strings OutputFiles::Publish(const Results& results) const {
  Strings failures;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const std::runtime_error& error) {
      failures.emplace_back(error.what());
    }
  };
  attempt([&] { WriteStandardOutput(ToTerminal(results)); });
  for (const File& file : files_) {
    attempt([&] { WriteFile(file.path, file.format(results)); });
  }
  return failures;
}

}  // namespace aleph::bench
