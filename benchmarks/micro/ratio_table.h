// Formats the results of aleph_micro.

#pragma once

#include <string>

namespace aleph::micro {

// Returns the figures in Rows() as Markdown. Rows whose names agree up to the
// first "/" make one table, with a line for each counter that gives its medians
// and their paired ratios. Cases that did not run are left out.
std::string RatioTables();

}  // namespace aleph::micro
