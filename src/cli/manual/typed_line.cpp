#include "cli/manual/typed_line.h"

namespace berth::cli {

std::vector<std::string> typed_words(std::string_view line) {
    std::vector<std::string> words(1);
    bool is_in_word = false;
    char quote = 0;
    for (std::size_t place = 0; place < line.size(); ++place) {
        const char letter = line[place];
        if (quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n')) {
            if (is_in_word) words.emplace_back();
            is_in_word = false;
            continue;
        }
        if (letter == '\\' && quote != '\'') {
            ++place;
            if (place == line.size() || line[place] == '\n') continue;
            words.back() += line[place];
        } else if (quote == 0 && (letter == '"' || letter == '\'')) {
            quote = letter;
        } else if (letter == quote) {
            quote = 0;
        } else {
            words.back() += letter;
        }
        is_in_word = true;
    }
    return words;
}

}  // namespace berth::cli
