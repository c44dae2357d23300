#include "cli/terminal.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include <fmt/core.h>

#include "base/text.h"

namespace berth::cli {
namespace {

Result<std::optional<std::string>> read_line(std::string_view prompt) {
    constexpr std::size_t longest_line = 1 << 20;
    print(prompt);
    std::fflush(stdout);
    std::string line;
    int c = 0;
    while ((c = std::getchar()) != EOF && c != '\n') {
        if (line.size() == longest_line)
            return fail(fmt::format("a line of input may be {} MiB at most", longest_line >> 20));
        line += static_cast<char>(c);
    }
    if (c == EOF && line.empty()) return std::nullopt;
    return std::string{trim(line)};
}

}  // namespace

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print_when_full(std::string& text) {
    constexpr std::size_t pipe_capacity = 64 << 10;
    if (text.size() < pipe_capacity) return;
    print(text);
    text.clear();
}

int conclude(const Console& console, const Result<>& result) {
    if (!result) return console.fail_bare(result.error());
    if (std::ferror(stdout) != 0) return console.fail({"cannot write the output"});
    return 0;
}

Notation current_notation(const Console& console, bool pads_lengths) {
    Notation notation{.now = wall_clock(), .pads_lengths = pads_lengths};
    const char* const format = std::getenv("SLURM_TIME_FORMAT");
    if (const auto taken = notation.set_time_format(format ? format : ""); !taken) console.error(taken.error().message);
    return notation;
}

Result<Duration> parse_interval(std::string_view command, std::string_view text) {
    const int seconds = parse_number<int>(text).value_or(0);
    if (seconds > 0) return Duration{seconds};
    return fail(fmt::format("{}: error: --iterate={}\n", command, text), "give the seconds between reports");
}

Result<> repeat(std::optional<Duration> interval, const std::function<Result<>()>& report) {
    BERTH_TRY(report());
    while (interval) {
        print("\n");
        if (std::fflush(stdout) != 0) break;
        std::this_thread::sleep_for(*interval);
        BERTH_TRY(report());
    }
    return {};
}

std::optional<std::string> ask(std::string_view prompt) { return read_line(prompt).value_or(std::nullopt); }

int run_or_converse(const Console& console, Words operands, const std::function<Result<>(Words)>& run) {
    if (!operands.empty()) return conclude(console, run(operands));
    int status = 0;
    while (true) {
        const auto read = read_line(fmt::format("{}: ", console.command()));
        if (!read) return console.fail(read.error());
        if (!*read) break;
        const std::string& line = **read;
        if (::isatty(STDIN_FILENO) == 0) print(printable(line) + "\n");
        if (line.empty() || line.starts_with('#')) continue;
        const auto words = split_command(line);
        if (words && (abbreviates(words->front(), "quit", 4) || abbreviates(words->front(), "exit", 2))) return status;
        if ((words ? conclude(console, run(*words)) : console.fail(words.error())) != 0) status = 1;
    }
    print("\n");
    return status;
}

}  // namespace berth::cli
