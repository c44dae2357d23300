/// A command as its tables describe it. Its manual page and its completion both come from this.
///
/// Each command keeps its tables to itself. So it is run with a query as its first argument, and
/// whatever would read its options answers that instead.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.h"
#include "request/option_table.h"

namespace berth::cli {

struct OptionGuide {
    using Effect = JobOption::Effect;

    std::vector<std::string_view> names;  // The main one first.
    char letter = 0;
    std::string_view value;  // What it takes, if anything.
    bool is_value_optional = false;
    std::string_view help;  // An old spelling has none.
    std::vector<std::string> variables;
    Effect effect = Effect::Honoured;
};

struct Guide {
    std::string_view command;
    std::vector<std::string> usages;  // What may follow the options, in each way of calling it.
    std::string_view about;
    std::string commands;  // As in Synopsis.
    std::vector<OptionGuide> options;
    bool passes_arguments_on = false;  // All that follows its first operand is another program's.
};

/// A line of `Guide::commands`.
struct HelpLine {
    enum class Kind : std::uint8_t { Heading, Item, Continuation, Text };

    Kind kind{};
    std::string_view text;
    std::string_view about;  // Of an item: what follows a gap.
};

std::vector<HelpLine> read_help_lines(std::string_view text);

inline constexpr std::string_view manual_query = "--berth-manual";
/// The command line up to the cursor follows, and then the word that the shell will replace.
inline constexpr std::string_view completion_query = "--berth-complete";

inline bool is_guide_query(Arguments arguments) {
    return (arguments.size() == 2 && arguments[1] == manual_query) ||
           (arguments.size() == 4 && arguments[1] == completion_query);
}

void answer_guide_query(const Guide& guide, Arguments arguments);

}  // namespace berth::cli
