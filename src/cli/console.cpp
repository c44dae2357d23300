#include "cli/console.h"

#include <unistd.h>

#include <cstdio>

#include <fmt/core.h>

#include "base/text.h"
#include "config/slurm_release.h"

namespace berth::cli {
namespace {

void print_lines(std::string_view prefix, std::string_view lines) {
    std::fflush(stdout);
    for (const std::string_view line : split(lines, '\n')) {
        std::fputs(fmt::format("{}{}\n", prefix, printable(line)).c_str(), stderr);
    }
}

}  // namespace

void Console::bare(std::string_view lines) const { print_lines("", lines); }

void Console::note(std::string_view text) const { print_lines(fmt::format("{}: ", command_), text); }

void Console::error(std::string_view text) const { print_lines(fmt::format("{}: error: ", command_), text); }

void Console::hint(std::string_view lines) const { print_lines(fmt::format("{}: hint: ", command_), lines); }

void Console::advise(std::string_view lines) const {
    if (::isatty(STDERR_FILENO) != 0) hint(lines);
}

int Console::fail(const Error& failure, int status) const {
    error(failure.message);
    hint(failure.hint);
    return status;
}

int Console::fail_bare(const Error& failure, int status) const {
    bare(failure.message);
    hint(failure.hint);
    return status;
}

void print_version() { std::puts(fmt::format("slurm {} (Berth " BERTH_VERSION ")", slurm_release).c_str()); }

}  // namespace berth::cli
