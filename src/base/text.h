/// Small tools for text. Letter case and white space mean ASCII's, whatever the locale.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace berth {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
bool starts_with_ignoring_case(std::string_view text, std::string_view prefix);

/// Whether `word` is at least `least` letters of a keyword, or of one of "A|B|C", in any letter case.
bool abbreviates(std::string_view word, std::string_view keywords, std::size_t least);

/// A host goes by this much of its name.
std::string up_to_dot(std::string_view name);

/// Each backslash is dropped, and what follows it is kept.
std::string without_escapes(std::string_view text);

/// Whether, in UTF-8, it is a byte after a character's first.
constexpr bool continues_a_character(char byte) { return (byte & 0xc0) == 0x80; }

/// The pieces between separators, empty ones included. Empty text has no pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The items of a comma-separated list, trimmed, without the empty ones.
std::vector<std::string> split_list(std::string_view text);

std::string join(std::span<const std::string> pieces, std::string_view separator);

/// "1 node", "3 nodes".
std::string counted(std::int64_t count, std::string_view noun);

/// The whole of `text` as a number that fits in a T. An integer may be given a base other than ten.
template <class T>
std::optional<T> parse_number(std::string_view text, std::same_as<int> auto... base) {
    T value{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.begin(), end, value, base...);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return value;
}

/// `text` with every control character, C1 included, replaced by '?'. What one user wrote goes
/// through this before another sees it, so that it can neither forge a row nor drive a terminal.
std::string printable(std::string_view text);

/// What a shell would read as one word with this text. It has quotes only if it needs them.
std::string shell_word(std::string_view text);

/// The candidate that `word` most likely misspells, if any is close.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates);

}  // namespace berth
