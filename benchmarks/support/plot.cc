#include "benchmarks/support/plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "benchmarks/support/process.h"

namespace aleph::plot {
namespace {

// Grey, then Okabe and Ito's colours for colour-blind readers.
constexpr std::array kColours = {"#7f7f7f", "#0072b2", "#e69f00", "#009e73",
                                 "#cc79a7", "#d55e00", "#56b4e9", "#000000"};
constexpr std::array kMarkers = {2, 7, 5, 9, 13, 11, 6, 4};
constexpr double kGroupWidth = 0.8;
constexpr size_t kLabelColumns = 74;  // Characters that fit along the x axis.

// gnuplot runs no command and expands nothing between single quotes.
std::string Quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'') {
      quoted += "\u2019";
    } else if (c == '>' && quoted.back() == ']') {
      // gnuplot leaves ">" as it is, and XML forbids "]]>" in text.
      quoted += "\u200b>";
    } else {
      quoted += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return quoted + "'";
}

// gnuplot reads the label of a tic as a printf format, so "%" is doubled.
std::string TicLabel(const std::string& text) {
  std::string label;
  for (const char c : text) label.append(c == '%' ? 2 : 1, c);
  return Quoted(label);
}

bool Shows(const Axis& axis, double value) {
  return std::isfinite(value) && (axis.log_base == 0 || value > 0);
}

// Returns how many series still have a point.
size_t DropHiddenPoints(Chart& chart) {
  size_t drawn = 0;
  for (Series& series : chart.series) {
    auto& points = series.points;
    const auto hidden = [&](const Point& point) {
      return !Shows(chart.x, point.x) || !Shows(chart.y, point.y);
    };
    points.erase(std::remove_if(points.begin(), points.end(), hidden),
                 points.end());
    if (!points.empty()) ++drawn;
  }
  return drawn;
}

double LargestY(const Chart& chart) {
  double largest = 0;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      largest = std::max(largest, point.y);
    }
  }
  return largest;
}

void WriteAxis(std::ostream& script, char name, const Axis& axis) {
  script << "set " << name << "label " << Quoted(axis.label) << '\n'
         << "set " << name << "tics nomirror out scale 0.5,0 format '%.10g'\n";
  if (axis.log_base != 0) {
    script << "set logscale " << name << ' ' << axis.log_base << '\n';
  }
}

void WriteFrame(std::ostream& script, const Chart& chart) {
  script << "set encoding utf8\n"
            "set terminal svg size 800,400 dynamic noenhanced font 'sans,13' "
            "background 'white'\n"
            "set border 3\n"
            "set grid ytics linetype 1 linecolor '#e4e4e4'\n"
            "set key outside right top Left reverse samplen 2 spacing 1.2\n"
            "set style fill solid noborder\n"
         << "set title " << Quoted(chart.title) << " font ',15'\n";
  WriteAxis(script, 'x', chart.x);
  WriteAxis(script, 'y', chart.y);
  if (chart.y.log_base == 0) {
    script << "set yrange [0<*<0:1e-300<*]\n";
    if (LargestY(chart) >= 1e5) script << "set format y '%.1s%c'\n";
  }
  if (chart.categories.empty()) return;

  const size_t count = chart.categories.size();
  size_t longest = 0;
  for (const std::string& name : chart.categories) {
    longest = std::max(longest, name.size());
  }
  script << "set xrange [-0.6:" << count - 0.4 << "]\nset xtics scale 0 "
         << (count * longest > kLabelColumns ? "rotate by 30 right (" : "(");
  for (size_t i = 0; i < count; ++i) {
    script << (i == 0 ? "" : ", ") << TicLabel(chart.categories[i]) << ' ' << i;
  }
  script << ")\n";
}

// Writes the columns x, y, low and high.
void WriteData(std::ostream& script, size_t index, const Series& series,
               double shift) {
  script << "$series" << index << " << END\n";
  for (const Point& point : series.points) {
    const bool whisker = point.low < point.high;
    script << point.x + shift << ' ' << point.y << ' '
           << (whisker ? point.low : point.y) << ' '
           << (whisker ? point.high : point.y) << '\n';
  }
  script << "END\n";
}

std::string Script(const Chart& chart, size_t drawn) {
  const bool bars = !chart.categories.empty();
  const double bar_width = bars ? kGroupWidth / drawn : 0;
  std::ostringstream script;
  std::ostringstream plot;
  script.precision(12);
  WriteFrame(script, chart);

  double shift = -bar_width * (drawn - 1) / 2;
  for (size_t i = 0; i < chart.series.size(); ++i) {
    const Series& series = chart.series[i];
    if (series.points.empty()) continue;
    WriteData(script, i, series, shift);
    shift += bar_width;

    const char* colour = kColours[i % kColours.size()];
    plot << (plot.tellp() == 0 ? "plot" : ",") << " $series" << i;
    if (bars) {
      plot << " using 1:2:(" << 0.9 * bar_width << ") with boxes";
    } else {
      plot << " using 1:2 with linespoints linewidth 2 pointsize 0.7 pointtype "
           << kMarkers[i % kMarkers.size()];
    }
    plot << " linecolor '" << colour << "' title " << Quoted(series.name)
         << ", '' using 1:3:(0):($4 - $3) with vectors nohead linecolor '"
         << (bars ? "black" : colour) << "' notitle";
  }
  return script.str() + plot.str() + '\n';
}

}  // namespace

void RequireGnuplot() {
  if (bench::FindProgram("gnuplot").empty()) {
    throw std::runtime_error(
        "plots need gnuplot, which is not on PATH. Install it (Debian: "
        "apt-get install gnuplot-nox).");
  }
}

std::string RenderSvg(Chart chart) {
  RequireGnuplot();
  const size_t drawn = DropHiddenPoints(chart);
  if (drawn == 0) return "";
  bench::Command command{{"gnuplot", "--default-settings"}};
  command.input = Script(chart, drawn);
  const bench::Completed gnuplot = bench::Execute(command);
  const size_t start = gnuplot.out.find("<svg");
  if (gnuplot.status != 0 || start == std::string::npos) {
    throw std::runtime_error("gnuplot could not draw \"" + chart.title +
                             "\":\n" + gnuplot.err);
  }
  return gnuplot.out.substr(start);
}

}  // namespace aleph::plot
