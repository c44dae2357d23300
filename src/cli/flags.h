/// A command's options as a table: a row gives an option's names, variable, help and effect.
///
/// Slurm starts its error lines in several ways, so the errors of the commands that use this hold
/// whole lines, for `Console::fail_bare`.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cli/commands.h"

namespace berth::cli {

struct FlagText {
    std::string_view names;  // Other spellings follow a '|'.
    char letter = 0;
    std::string_view value;          // What it takes, if anything. In square brackets, it may be left out.
    std::string_view help;           // For an option that is refused, the hint.
    const char* variable = nullptr;  // Stands in for the option if the command line lacks it.
};

template <class Options>
struct Flag {
    FlagText text;
    Result<> (*apply)(Options&, std::string_view value) = nullptr;  // Without one, it is refused.
};

struct Synopsis {
    std::string_view command;
    std::string_view operands;
    std::string_view about;
    bool h_is_help = false;
    /// The text of its own `help` command, if it has one, for the manual and for completion. Under the first
    /// heading, each line that is indented by two spaces is the form of a command and, after a gap, what it does.
    std::string (*commands)() = nullptr;
};

/// The base of each command's options.
struct Invocation {
    std::vector<std::string> operands;
    bool is_answered = false;  // By --help, --usage or --version, so nothing is left to do.
};

struct FlagRow {
    const FlagText* text;
    bool is_refused;
};

struct GivenFlag {
    std::size_t row;
    std::string_view value;
};

/// The options from the environment, then those of the command line in their order.
Result<std::vector<GivenFlag>> read_flags(const Synopsis& synopsis, std::span<const FlagRow> rows, Arguments arguments,
                                          Invocation& invocation);

template <class Options>
Result<Options> parse_flags(const Synopsis& synopsis, std::span<const Flag<Options>> flags, Arguments arguments) {
    std::vector<FlagRow> rows;
    rows.reserve(flags.size());
    for (const Flag<Options>& flag : flags) rows.push_back({&flag.text, flag.apply == nullptr});
    Options options;
    const std::vector<GivenFlag> given = BERTH_TRY(read_flags(synopsis, rows, arguments, options));
    for (const auto& [row, value] : given) BERTH_TRY(flags[row].apply(options, value));
    return options;
}

/// The items of a comma-separated filter. An empty one has an item that nothing matches, because
/// a filter without items lets everything through.
std::vector<std::string> filter_items(std::string_view text);

template <auto member, auto value = true, class Options>
Result<> set(Options& options, std::string_view /*value*/) {
    options.*member = value;
    return {};
}

template <auto member, class Options>
Result<> store(Options& options, std::string_view value) {
    options.*member = std::string{value};
    return {};
}

template <auto member, class Options>
Result<> store_items(Options& options, std::string_view value) {
    options.*member = filter_items(value);
    return {};
}

/// For an option that cannot change the result here.
template <class Options>
Result<> no_effect(Options& /*options*/, std::string_view /*value*/) {
    return {};
}

inline constexpr std::string_view no_federation = "Berth runs one cluster, and has no federations";
inline constexpr std::string_view no_json = "choose fields and a separator with the format options instead";

}  // namespace berth::cli
