/// A study's tables, which the terminal and the HTML report share. Each has a column for each trial.
#pragma once

#include <string>
#include <vector>

#include "base/columns.h"
#include "sim/study.h"

namespace berth::sim {

/// The first row is the heading, and the first cell of each other row names it. Cells are not yet printable.
using Table = std::vector<Cells>;

/// Places in the trace's list, the one that used most first.
std::vector<std::size_t> accounts_by_use(const Study& study);
std::string account_name(const Study& study, std::size_t place);

Table summary_table(const Study& study);

/// The `most` accounts that used most. Empty if the trace names none.
Table account_table(const Study& study, std::size_t most);

/// Empty if no job was dropped.
Table dropped_table(const Study& study);

/// The study's notes, and why the first job of each kind was refused.
std::vector<std::string> footnotes(const Study& study);

}  // namespace berth::sim
