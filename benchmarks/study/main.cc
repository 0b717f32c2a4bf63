// aleph_study: repeats published experiments on filters, and prints each
// published figure beside the measured one. See docs/study.md.

#include <CLI/CLI.hpp>
#include <exception>
#include <filesystem>
#include <iostream>
#include <string>

#include "benchmarks/study/experiments.h"

namespace aleph::study {
namespace {

constexpr Effort kFullEffort = {100, 2'000'000, true};
constexpr Effort kQuickEffort = {12, 100'000, false};

int RunStudy(const Effort& effort, const std::string& plot_folder) {
  if (!plot_folder.empty()) {
    plot::RequireGnuplot();
    std::filesystem::create_directories(plot_folder);
  }
  Report report(std::cout, plot_folder);
  for (const auto experiment :
       {StudyRegimes, StudyDeleteRule, StudyChain, StudyGrowth,
        StudyQuotientFilter, StudyLostKeys, StudyScalableBloom, StudyWindow}) {
    experiment(effort, report);
  }
  report.PrintTotals();
  return report.Failed() == 0 ? 0 : 1;
}

int RunCommand(int argc, char** argv) {
  CLI::App app(
      "Prints each reference figure beside the measured one, with the range in "
      "which it passes.\nExits with 1 if any is outside, and with 2 on an "
      "error.");
  bool quick = false;
  std::string plot_folder;
  app.add_flag("--quick", quick, "fewer trials and queries, so wider ranges");
  const CLI::Option* plots = app.add_option(
      "--plots", plot_folder,
      "also write the plots to this folder, as SVG (needs gnuplot)");
  try {
    app.parse(argc, argv);
    if (*plots && plot_folder.empty()) {
      throw CLI::ValidationError("--plots needs a folder");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return RunStudy(quick ? kQuickEffort : kFullEffort, plot_folder);
}

}  // namespace
}  // namespace aleph::study

int main(int argc, char** argv) {
  try {
    return aleph::study::RunCommand(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "aleph_study: " << error.what() << '\n';
    return 2;
  }
}
