#pragma once

#include <string>

namespace aleph::micro {

// What Rows() have measured, as one Markdown table for each first word of their
// names: a line for each counter, with its medians and their paired ratios.
// Rows and columns whose cases did not run are left out.
std::string RatioTables();

}  // namespace aleph::micro
