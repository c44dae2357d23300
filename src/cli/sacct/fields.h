/// The columns of sacct.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "cli/sacct/record.h"

namespace berth::cli::sacct {

/// What a column needs besides the history.
enum class Need : std::uint8_t { Nothing, Cluster, Accounts, Steps };

struct Field {
    std::string_view header;  // Also its name.
    int width = 0;            // Negative to align it left.
    Value (*value)(const Record&);
    Need need = Need::Nothing;
};

/// In the order of --helpformat. A shortened name picks the first that it starts.
std::span<const Field> fields();

}  // namespace berth::cli::sacct
