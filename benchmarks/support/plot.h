// Line and bar charts, drawn as SVG by the gnuplot on PATH.

#pragma once

#include <string>
#include <vector>

namespace aleph::plot {

struct Point {
  double x = 0;  // In a bar chart, an index into Chart::categories.
  double y = 0;
  // The ends of an error bar, which is drawn if low < high.
  double low = 0;
  double high = 0;
};

// A series gets its colour and marker from its index in Chart::series. An empty
// series is not drawn, but still takes up its colour.
struct Series {
  std::string name;
  std::vector<Point> points;
};

struct Axis {
  std::string label;
  int log_base = 0;  // 0 for a linear axis.
};

// All text is drawn literally, and never read as markup.
struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
  // If there are any, the chart has a group of bars for each.
  std::vector<std::string> categories = {};
};

// Throws std::runtime_error, with advice, if gnuplot is not installed.
void RequireGnuplot();

// Returns one <svg> element with a white background, which can be a file of its
// own or part of an HTML page. Points that are not finite, or that a
// logarithmic axis cannot show, are left out; if none remain, the result is
// empty. Throws std::runtime_error if gnuplot is missing or fails.
std::string RenderSvg(Chart chart);

}  // namespace aleph::plot
