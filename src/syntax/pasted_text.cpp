#include "syntax/pasted_text.h"

#include <algorithm>
#include <array>

namespace berth {
namespace {

/// Neighbouring code points, which UTF-8 keeps in order.
struct Lookalikes {
    std::string_view first;
    std::string_view last;
    char plain;
};

constexpr auto lookalikes = std::to_array<Lookalikes>({
    {"\u00a0", "\u00a0", ' '},   // No-break space.
    {"\u00ad", "\u00ad", '\0'},  // Soft hyphen.
    {"\u2000", "\u200a", ' '},   // Spaces of other widths.
    {"\u200b", "\u200f", '\0'},  // Zero-width space, joiners and direction marks.
    {"\u2010", "\u2015", '-'},   // Hyphens and dashes.
    {"\u2018", "\u201b", '\''},
    {"\u201c", "\u201f", '"'},
    {"\u202f", "\u202f", ' '},   // Narrow no-break space.
    {"\u2060", "\u2060", '\0'},  // Word joiner.
    {"\u2212", "\u2212", '-'},   // Minus sign.
    {"\u3000", "\u3000", ' '},   // Ideographic space.
    {byte_order_mark, byte_order_mark, '\0'},
});

}  // namespace

Result<std::string> to_unix_text(std::string text) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        return fail("it is saved as UTF-16; save it as UTF-8");
    if (text.contains('\0')) return fail("it holds a zero byte, so it is not text");
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());

    if (!text.contains('\r')) return text;
    if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
    std::string unix_text;
    unix_text.reserve(text.size());
    for (const char c : text) {
        while (c == '\n' && unix_text.ends_with('\r')) unix_text.pop_back();
        unix_text += c;
    }
    return unix_text;
}

Glyph first_glyph(std::string_view text) {
    if (static_cast<unsigned char>(text[0]) >= 0x80) {
        for (const Lookalikes& row : lookalikes) {
            const std::string_view glyph = text.substr(0, row.first.size());
            if (glyph >= row.first && glyph <= row.last) return {glyph.size(), row.plain};
        }
    }
    return {1, text[0]};
}

std::string plain_punctuation(std::string_view text) {
    std::string plain;
    plain.reserve(text.size());
    while (!text.empty()) {
        const Glyph glyph = first_glyph(text);
        if (glyph.plain != '\0') plain += glyph.plain;
        text.remove_prefix(glyph.length);
    }
    return plain;
}

}  // namespace berth
