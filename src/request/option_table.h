/// The table of job options. Command lines, variables, #SBATCH lines and --help all come from it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "request/job_options.h"

namespace berth {

/// The commands that take job options. As bits, for a row to name several.
enum JobCommand : std::uint8_t { Sbatch = 1, Salloc = 2, Srun = 4 };

struct JobOption;

/// One use of an option.
struct OptionUse {
    const JobOption* option = nullptr;
    std::string text;  // Its value, or empty.
    Source source = Source::CommandLine;
    std::string origin;  // "job.sh line 3" or a variable's name. Empty on the command line.
};

struct JobOption {
    struct Argument {
        enum class Kind : std::uint8_t {
            None,
            Optional,
            Required,
            FreeText,  // Required, and a typographic quote, dash or space in it may be meant.
        };
        Kind kind = Kind::None;
        std::string_view name;
    };

    enum class Effect : std::uint8_t { Honoured, None, Refused };

    const char* name;
    char letter;  // Or zero.
    Argument argument;
    std::string_view variables;  // sbatch's, with commas between. Of several that are set, the last counts.
    std::uint8_t commands;
    Parsed<> (*read)(const OptionUse&, JobOptions&);
    std::string_view help;  // Or why it has no effect, or is refused. An old spelling has none.
    Effect effect = Effect::Honoured;
};

std::span<const JobOption> job_option_table();

/// The options of `command`, a line each, for --help.
std::string describe_job_options(JobCommand command);

}  // namespace berth
