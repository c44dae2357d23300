/// What a command says on standard error. All of it is made printable first.
#pragma once

#include <string_view>

#include "base/result.h"

namespace berth::cli {

class Console {
public:
    constexpr explicit Console(std::string_view command) : command_{command} {}

    std::string_view command() const { return command_; }

    /// The lines with nothing before them.
    void bare(std::string_view lines) const;
    /// "COMMAND: TEXT".
    void note(std::string_view text) const;
    /// "COMMAND: error: TEXT".
    void error(std::string_view text) const;
    /// "COMMAND: hint: LINE" for each line. Only for a command that is going to fail.
    void hint(std::string_view lines) const;
    /// A hint from a command that succeeds. Tools read both streams as one, so only a terminal gets it.
    void advise(std::string_view lines) const;

    /// Prints the error and its hint, and returns `status`.
    int fail(const Error& failure, int status = 1) const;
    /// The same for the lines that Slurm prints with nothing before them.
    int fail_bare(const Error& failure, int status = 1) const;

private:
    std::string_view command_;
};

/// Prints the line of --version.
void print_version();

}  // namespace berth::cli
