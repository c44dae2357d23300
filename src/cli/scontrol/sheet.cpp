#include "cli/scontrol/sheet.h"

namespace berth::cli::scontrol {

void Sheet::append(const Item& item) {
    text_ += item.key;
    text_ += '=';
    style_.notation.append(text_, item.value);
}

Sheet& Sheet::line(std::initializer_list<Item> items, std::size_t indent) {
    if (!text_.empty()) text_ += style_.one_line ? " " : "\n   ";
    text_.append(indent, ' ');
    for (const Item& item : items) {
        if (&item != items.begin()) space();
        append(item);
    }
    return *this;
}

Sheet& Sheet::line_if_any(std::string_view key, std::string_view value) {
    return value.empty() ? *this : line({{key, value}});
}

Sheet& Sheet::more(std::initializer_list<Item> items) {
    for (const Item& item : items) space().append(item);
    return *this;
}

Sheet& Sheet::space() {
    text_ += ' ';
    return *this;
}

std::string Sheet::text() const { return text_ + (style_.one_line ? "\n" : "\n\n"); }

}  // namespace berth::cli::scontrol
