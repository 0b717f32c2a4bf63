// Lines up cells of UTF-8 text in columns.

#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace aleph::measure {

using TextRow = std::vector<std::string>;
using TextTable = std::vector<TextRow>;

// For a terminal: two spaces between columns, of which the first is aligned
// left and the others right. A row of one cell is a heading, and widens no
// column. Every line ends in a newline.
std::string PlainTable(const TextTable& rows);

// Like PlainTable(), but in Markdown, so that it can be pasted into the docs.
// Row 0 is the header, and every row must have the same number of cells.
std::string MarkdownTable(TextTable rows);

}  // namespace aleph::measure
