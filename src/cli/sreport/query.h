/// Which report sreport is asked for, and of what period.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.h"
#include "cli/keywords.h"

namespace berth::cli::sreport {

enum class Kind : std::uint8_t { Utilization, AccountByUser, UserByAccount, TopUsers };

struct Query {
    Kind kind = Kind::Utilization;
    Interval period;  // Of whole hours.
    std::string format;
    std::string clusters;
    std::vector<std::string> users;
    std::vector<std::string> accounts;  // With those beneath them.
    std::size_t top_count = 10;
    bool as_tree = false;
    bool groups_accounts = false;
};

/// `words` start with the report's type, such as "cluster". An error holds whole lines.
Result<Query> read_query(Words words, Time now);

}  // namespace berth::cli::sreport
