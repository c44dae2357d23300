/// What the commands that list and change things share of standard input and output.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cli/console.h"
#include "cli/keywords.h"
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

/// Prints the prompt and reads one line. Nothing at the end of the input, or if the line has no end.
std::optional<std::string> ask(std::string_view prompt);

/// Runs the operands as a command. Without any, it runs each line of standard input, until "quit" or
/// "exit", and fails if any of them did. An error holds whole lines.
int run_or_converse(const Console& console, Words operands, const std::function<Result<>(Words)>& run);

}  // namespace berth::cli
