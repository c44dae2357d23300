#include "request/words.h"

#include <cctype>
#include <optional>

#include <fmt/core.h>

#include "base/text.h"
#include "request/scan.h"
#include "syntax/pasted_text.h"

namespace berth {
namespace {

bool is_blank(Glyph glyph) { return glyph.plain == ' ' || (glyph.plain >= '\t' && glyph.plain <= '\r'); }
bool is_quote(Glyph glyph) { return glyph.plain == '"' || glyph.plain == '\''; }

/// Where the quote that `opener` opened is closed in `text`. One of the same sort is looked for
/// first, so that "it’s" and “a "b"” keep what they hold.
std::optional<std::size_t> find_closer(std::string_view text, Glyph opener) {
    std::optional<std::size_t> other_sort;
    for (std::size_t place = 0; place < text.size();) {
        const Glyph glyph = first_glyph(text.substr(place));
        const std::size_t next = place + glyph.length + (glyph.plain == '\\' ? 1 : 0);
        const bool is_apostrophe = glyph.is_typographic() && glyph.plain == '\'' && next < text.size() &&
                                   std::isalpha(static_cast<unsigned char>(text[next])) != 0;
        if (glyph.plain == opener.plain && !is_apostrophe) {
            if (glyph.is_typographic() == opener.is_typographic()) return place;
            if (!other_sort) other_sort = place;
        }
        place = next;
    }
    return other_sort;
}

/// Takes a quoted piece off the front of `text`.
Result<std::string> take_quoted(std::string_view& text) {
    const Glyph opener = first_glyph(text);
    text.remove_prefix(opener.length);
    const auto closer = find_closer(text, opener);
    if (!closer) return fail(fmt::format("Unmatched `{}`", opener.plain));
    const std::string piece = without_escapes(text.substr(0, *closer));
    text.remove_prefix(*closer + first_glyph(text.substr(*closer)).length);
    return opener.is_typographic() ? plain_punctuation(piece) : piece;
}

/// Word processors turn "--" into one long dash, and web pages do the same to "-".
void restore_second_dash(std::string& word) {
    const std::string_view name = std::string_view{word}.substr(1, word.find('=') - 1);
    if (name.size() > 1 && starts_long_option(name)) word.insert(0, "-");
}

Result<std::string> take_word(std::string_view& text) {
    const Glyph first = first_glyph(text);
    std::string word;
    while (!text.empty() && text[0] != '#' && !is_blank(first_glyph(text))) {
        const Glyph glyph = first_glyph(text);
        const bool at_value = word.empty() || word.ends_with('=') || (word.size() == 2 && word[0] == '-');
        const bool is_apostrophe = glyph.is_typographic() && glyph.plain == '\'' && !at_value;
        if (is_quote(glyph) && !is_apostrophe) {
            word += BERTH_TRY(take_quoted(text));
            continue;
        }
        const std::size_t length = std::min(glyph.plain == '\\' ? 2 : glyph.length, text.size());
        if (glyph.plain == '\\' || is_apostrophe) {
            word += without_escapes(text.substr(0, length));
        } else if (glyph.plain != '\0') {
            word += glyph.plain;
        }
        text.remove_prefix(length);
    }
    if (first.plain == '-' && first.is_typographic()) restore_second_dash(word);
    return word;
}

}  // namespace

Result<std::vector<std::string>> split_words(std::string_view line) {
    std::vector<std::string> words;
    while (!line.empty() && line[0] != '#') {
        if (const Glyph glyph = first_glyph(line); is_blank(glyph) || glyph.plain == '\0') {
            line.remove_prefix(glyph.length);
        } else {
            words.push_back(BERTH_TRY(take_word(line)));
        }
    }
    return words;
}

}  // namespace berth
