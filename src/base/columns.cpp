#include "base/columns.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace berth {
namespace {

constexpr std::size_t gap = 2;

std::size_t characters_in(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return !continues_a_character(byte); });
}

}  // namespace

std::string format_columns(std::string_view alignments, std::span<const Cells> rows) {
    std::vector<std::size_t> widths(alignments.size());
    for (const Cells& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            widths.at(column) = std::max(widths.at(column), characters_in(printable(row[column])));
    }
    std::string text;
    for (const Cells& row : rows) {
        if (row.empty()) text.append(std::reduce(widths.begin(), widths.end(), gap * (widths.size() - 1)), '-');
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string cell = printable(row[column]);
            const std::size_t spare = widths[column] - characters_in(cell);
            const std::size_t before = alignments[column] == '>' ? spare : 0;
            text.append(before, ' ').append(cell).append(spare - before + gap, ' ');
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

}  // namespace berth
