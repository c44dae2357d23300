#include "cli/table/layout.h"

#include <cstdint>
#include <limits>

#include "base/text.h"

namespace berth::cli {
namespace {

constexpr std::size_t default_named_width = 20;

/// Takes "[.][WIDTH]" off the front of `text`.
Slot take_width(std::string_view& text) {
    Slot slot;
    slot.align_right = text.starts_with('.');
    if (slot.align_right) text.remove_prefix(1);
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    if (!digits.empty())
        slot.width = parse_number<std::uint16_t>(digits).value_or(std::numeric_limits<std::uint16_t>::max());
    text.remove_prefix(digits.size());
    return slot;
}

}  // namespace

void Slot::fit(std::string& cell, bool may_overflow) const {
    if (width != 0) {
        if (!align_right || !may_overflow) cut(cell, 0, width);
        pad(cell, 0, width, align_right);
    }
    cell += suffix;
}

Format Format::of_letters(std::string_view text) {
    Format format{.prefix = std::string{text.substr(0, text.find('%'))}};
    for (const std::string_view piece : split(text.substr(format.prefix.size()), '%')) {
        if (piece.empty()) continue;
        std::string_view rest = piece;
        Slot& slot = format.slots.emplace_back(take_width(rest));
        slot.key = rest.substr(0, 1);
        slot.suffix = rest.substr(slot.key.size());
        slot.if_unknown = "%" + std::string{piece};
    }
    return format;
}

Format Format::of_names(std::string_view text) {
    Format format{.by_letter = false};
    for (const std::string_view piece : split(text, ',')) {
        if (piece.empty()) continue;
        const std::size_t colon = piece.find(':');
        std::string_view rest = colon == std::string_view::npos ? "" : piece.substr(colon + 1);
        Slot& slot = format.slots.emplace_back(take_width(rest));
        if (colon == std::string_view::npos) slot.width = default_named_width;
        slot.key = piece.substr(0, colon);
        slot.suffix = slot.if_unknown = rest;
    }
    return format;
}

bool Format::selects(const Slot& slot, const FieldName& field) const {
    if (by_letter) return field.letter != 0 && slot.key.starts_with(field.letter);
    return std::ranges::any_of(split(field.names, '|'),
                               [&](std::string_view name) { return equals_ignoring_case(name, slot.key); });
}

}  // namespace berth::cli
