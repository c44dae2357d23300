/// The table of job options. Command lines, variables, #SBATCH lines and --help all come from it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "request/job_options.h"

namespace berth {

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
    /// With commas between. Of several that are set, the last counts. SBATCH_* are sbatch's, SALLOC_*
    /// salloc's and the rest srun's. "*_NAME" is one for each, and "+NAME" is read by all.
    std::string_view variables;
    std::uint8_t commands;
    Parsed<> (*read)(const OptionUse&, JobOptions&);
    std::string_view help;  // Or why it has no effect, or is refused. An old spelling has none, and follows its option.
    Effect effect = Effect::Honoured;
};

std::span<const JobOption> job_option_table();

/// The options of `command`, a line each, for --help.
std::string describe_job_options(JobCommand command);

}  // namespace berth
