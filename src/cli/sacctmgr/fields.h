/// The columns of sacctmgr, which all of its listings share.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/sacctmgr/query.h"
#include "cli/table/value.h"

namespace berth::cli::sacctmgr {

/// A line of a listing. The parts that it is not about are null.
struct Row {
    const Ledger* ledger = nullptr;
    const Account* account = nullptr;
    const User* user = nullptr;
    const Association* association = nullptr;
    const Association* parent = nullptr;  // Of `association`.
    const Qos* qos = nullptr;
    std::string_view tres;
    std::uint32_t tres_id = 0;
    bool with_coordinators = false;
    std::string_view controller_host;  // Set for a cluster's own line.
    std::size_t depth = 0;             // In a tree.
};

struct Field {
    std::string_view names;  // The first that a word starts is meant. Other spellings follow a '|'.
    std::string_view header;
    int width = 0;
    Value (*value)(const Row&) = blank;
};

/// Null if `word` shortens no field's name.
const Field* find_field(std::string_view word);

std::span<const Field> fields();

}  // namespace berth::cli::sacctmgr
