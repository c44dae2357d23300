/// A table for people to read, with each column as wide as its widest cell.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace berth {

using Cells = std::vector<std::string>;

/// `alignments` has '<' or '>' for each column. A row without cells is a rule. Cells are made printable.
std::string format_columns(std::string_view alignments, std::span<const Cells> rows);

}  // namespace berth
