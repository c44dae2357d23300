/// Batch scripts: what makes one, and the directives at its top.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "request/scan.h"

namespace berth {

inline constexpr std::size_t max_directive_bytes = 64 << 10;
inline constexpr std::size_t max_directives = 10'000;
inline constexpr std::string_view berth_prefix = "#BERTH";

/// Checks a file's bytes, and returns them as the script that will run.
Result<std::string> prepare_script(std::string bytes);

/// The script for --wrap.
std::string wrap_command(std::string_view command);

struct Directive {
    std::string_view prefix;  // "#SBATCH", "#BERTH", "#PBS" or "#BSUB".
    std::string_view text;    // The rest of its line.
    std::size_t line = 0;
};

struct Directives {
    std::vector<Directive> lines;
    std::vector<std::string> advice;  // On lines that look like directives and are not.
};

/// Those ahead of the script's first command. They refer to `script`.
Result<Directives> find_directives(std::string_view script);

/// Appends the options of one directive to `uses`.
Parsed<> scan_directive(const Directive& directive, std::string_view script_name, const OptionScanner& scanner,
                        std::vector<OptionUse>& uses);

std::unexpected<Rejection> reject_heterogeneous_job();

}  // namespace berth
