/// Undoing what editors, word processors and web pages do to plain text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/result.h"

namespace berth {

inline constexpr std::string_view byte_order_mark = "\ufeff";

/// Drops a byte-order mark, and turns Windows' and old Macs' line ends into Unix's. A carriage
/// return in the middle of a line stays. Text with a zero byte is refused.
Result<std::string> to_unix_text(std::string text);

/// The character that opens some text.
struct Glyph {
    std::size_t length = 1;  // In bytes.
    char plain = '\0';       // What it stands for: itself, a quote, '-' or ' '. Zero if it is invisible.

    bool is_typographic() const { return length > 1; }
};

/// Anything but a typographic quote, dash or space comes back a byte at a time. `text` is not empty.
Glyph first_glyph(std::string_view text);

/// `text` with each typographic quote, dash and space replaced by the plain one.
std::string plain_punctuation(std::string_view text);

}  // namespace berth
