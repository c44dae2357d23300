#include "cli/keywords.h"

#include <utility>

#include <fmt/core.h>

namespace berth::cli {

Result<std::vector<std::string>> split_command(std::string_view line) {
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
    if (quote != 0)
        return fail(fmt::format("the quote {} is never closed", quote),
                    "put a value that has one between quotes of the other kind");
    return words;
}

std::string suggest(std::string_view word, std::span<const std::string> known) {
    const auto meant = nearest(word, known);
    return meant ? fmt::format("did you mean {}?", *meant) : "";
}

Assignment::Assignment(std::string_view word) : key{word.substr(0, word.find('='))} {
    if (key.size() < word.size()) value = word.substr(key.size() + 1);
}

}  // namespace berth::cli
