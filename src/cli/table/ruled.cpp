#include "cli/table/ruled.h"

#include "base/text.h"

namespace berth::cli {

std::vector<ColumnChoice> parse_column_choices(std::string_view text) {
    std::vector<ColumnChoice> choices;
    for (const std::string& item : split_list(text)) {
        const std::size_t percent = item.find('%');
        ColumnChoice& choice = choices.emplace_back(item.substr(0, percent));
        if (percent != std::string::npos) choice.width = parse_number<std::int16_t>(item.substr(percent + 1));
    }
    return choices;
}

void append_ruled_cell(std::string& out, const Value& value, int width, const Notation& notation) {
    const std::size_t start = out.size();
    const std::size_t size = std::abs(width);
    notation.append(out, value);
    // A number or a length of time is never cut, since what was left would be another one.
    if (value.kind() == Value::Kind::Moment || (value.is_text() && size == 0)) {
        cut(out, start, size);
    } else if (value.is_text() && out.size() - start > size) {
        cut(out, start, size - 1);
        out += '+';
    }
    pad(out, start, size, width > 0);
}

void append_ruled_header(std::string& out, std::string_view header, int width) {
    const std::size_t start = out.size();
    out += header.substr(0, std::abs(width));
    pad(out, start, std::abs(width), width > 0);
}

}  // namespace berth::cli
