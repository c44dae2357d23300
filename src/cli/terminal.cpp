#include "cli/terminal.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include <fmt/core.h>

#include "base/text.h"

namespace berth::cli {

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

std::optional<std::string> ask(std::string_view prompt) {
    print(prompt);
    std::fflush(stdout);
    std::string line;
    int c = 0;
    while ((c = std::getchar()) != EOF && c != '\n') line += static_cast<char>(c);
    if (c == EOF && line.empty()) return std::nullopt;
    return std::string{trim(line)};
}

std::vector<std::string> split_words(std::string_view line) {
    std::vector<std::string> words;
    bool in_word = false;
    char quote = 0;
    for (const char c : line) {
        if (quote == 0 && (c == ' ' || c == '\t')) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) words.emplace_back();
        if (quote == 0 && (c == '"' || c == '\'')) {
            quote = c;
        } else if (quote != 0 && c == quote) {
            quote = 0;
        } else {
            words.back() += c;
        }
    }
    return words;
}

int converse(std::string_view command, const std::function<int(Words)>& run) {
    int status = 0;
    while (const auto line = ask(fmt::format("{}: ", command))) {
        if (::isatty(STDIN_FILENO) == 0) print(printable(*line) + "\n");
        const std::vector<std::string> words = split_words(*line);
        if (words.empty() || words[0].starts_with('#')) continue;
        if (abbreviates(words[0], "quit", 4) || abbreviates(words[0], "exit", 2)) return status;
        if (run(words) != 0) status = 1;
    }
    print("\n");
    return status;
}

bool abbreviates(std::string_view word, std::string_view keyword, std::size_t least) {
    return word.size() >= least && starts_with_ignoring_case(keyword, word);
}

std::string suggest(std::string_view word, std::span<const std::string> known) {
    const auto meant = nearest(word, known);
    return meant ? fmt::format("did you mean {}?", *meant) : "";
}

Assignment::Assignment(std::string_view word) : key{word.substr(0, word.find('='))} {
    if (key.size() < word.size()) value = word.substr(key.size() + 1);
}

}  // namespace berth::cli
