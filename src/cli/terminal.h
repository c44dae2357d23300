/// What the commands that list and change things share of standard input and output.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cli/console.h"
#include "cli/table/value.h"

namespace berth::cli {

/// Writes to standard output. `conclude` reports a write that failed.
void print(std::string_view text);

/// Prints and empties `text` once it is worth a write, so that a long listing stays in the cache.
void print_when_full(std::string& text);

/// The exit status for a command's result, whose error holds whole lines.
int conclude(const Console& console, const Result<>& result);

/// The present time and SLURM_TIME_FORMAT.
Notation current_notation(const Console& console, bool pads_lengths);

/// The value of --iterate.
Result<Duration> parse_interval(std::string_view command, std::string_view text);

/// Runs `report` once or, with an interval, until it fails.
Result<> repeat(std::optional<Duration> interval, const std::function<Result<>()>& report);

/// Prints the prompt and reads one line. Nothing at the end of the input.
std::optional<std::string> ask(std::string_view prompt);

using Words = std::span<const std::string>;

/// Splits at white space that is outside quotes, and drops the quotes.
std::vector<std::string> split_words(std::string_view line);

/// Runs each line of standard input as a command, until "quit" or "exit". Fails if any of them did.
int converse(std::string_view command, const std::function<int(Words)>& run);

/// Whether `word` is at least `least` letters of `keyword`, in any letter case.
bool abbreviates(std::string_view word, std::string_view keyword, std::size_t least);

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
