/// The grammar of scontrol, sacctmgr and sreport: keywords that may be shortened, some with a value.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/text.h"

namespace berth::cli {

using Words = std::span<const std::string>;

/// Splits at white space that is outside quotes, and drops the quotes. Unlike in a directive, # and \ are plain text.
Result<std::vector<std::string>> split_command(std::string_view line);

/// "did you mean NAME?" if `word` is close to one of `known`, and otherwise nothing.
std::string suggest(std::string_view word, std::span<const std::string> known);

/// A word of scontrol or sacctmgr: "Key=value", or a key alone.
struct Assignment {
    std::string_view key;
    std::optional<std::string_view> value;

    explicit Assignment(std::string_view word);
};

/// The first row of `table` whose `keyword` `word` shortens to no less than the row's `least` letters.
template <class Table>
const Table::value_type* find_keyword(const Table& table, std::string_view word) {
    for (const auto& row : table) {
        if (abbreviates(word, row.keyword, row.least)) return &row;
    }
    return nullptr;
}

}  // namespace berth::cli
