/// The lines of each report on users and accounts, in its order.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/sreport/query.h"
#include "model/directory.h"
#include "model/reports.h"

namespace berth::cli::sreport {

/// Without a user, it is the sum of an account and of those beneath it.
struct Line : UsageRow {
    std::size_t depth = 0;
};

/// Only those that used some of `tres`, by the first of which they are ranked.
std::vector<Line> choose_lines(const Query& query, std::span<const UsageRow> rows, const Directory& directory,
                               std::span<const std::string> tres);

}  // namespace berth::cli::sreport
