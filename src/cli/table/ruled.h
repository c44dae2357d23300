/// The tables of sacct and sacctmgr: fixed columns under a rule, or values between delimiters.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/table/value.h"

namespace berth::cli {

struct RuledStyle {
    enum class Form : std::uint8_t { Aligned, Terminated, Separated };  // The default, -p and -P.

    Form form = Form::Aligned;
    std::string delimiter = "|";
    bool no_header = false;
};

/// An item of a list of fields: "JobName%-30".
struct ColumnChoice {
    std::string name;
    std::optional<int> width;
};

std::vector<ColumnChoice> parse_column_choices(std::string_view text);

/// Writes one cell. A negative width aligns it left.
void append_ruled_cell(std::string& out, const Value& value, int width, const Notation& notation);
void append_ruled_header(std::string& out, std::string_view header, int width);

/// What --helpformat prints: the headers, in columns of this width.
template <class Fields>
std::string list_headers(const Fields& fields, std::size_t width) {
    constexpr std::size_t in_a_line = 4;
    std::string text;
    for (std::size_t count = 1; const auto& field : fields) {
        const std::size_t start = text.size();
        text += field.header;
        pad(text, start, width, false);
        text += count % in_a_line == 0 || count == fields.size() ? '\n' : ' ';
        ++count;
    }
    return text;
}

/// A table of `Field`s, each with a `header` and a function `value` of a row.
template <class Field>
class RuledTable {
public:
    struct Column {
        const Field* field;
        int width;
    };

    RuledTable(std::vector<Column> columns, RuledStyle style)
        : columns_{std::move(columns)}, style_{std::move(style)} {}

    const std::vector<Column>& columns() const { return columns_; }

    void append_header(std::string& out) const {
        if (style_.no_header) return;
        if (style_.form != RuledStyle::Form::Aligned) {
            return append_line(out, [&](const Column& column) { out += column.field->header; });
        }
        append_line(out, [&](const Column& column) { append_ruled_header(out, column.field->header, column.width); });
        append_line(out, [&](const Column& column) { out.append(std::abs(column.width), '-'); });
    }

    template <class Row>
    void append_row(std::string& out, const Row& row, const Notation& notation) const {
        append_line(out, [&](const Column& column) {
            if (style_.form == RuledStyle::Form::Aligned) {
                append_ruled_cell(out, column.field->value(row), column.width, notation);
            } else {
                notation.append(out, column.field->value(row));
            }
        });
    }

private:
    void append_line(std::string& out, const auto& append_cell) const {
        for (const Column& column : columns_) {
            append_cell(column);
            if (style_.form == RuledStyle::Form::Aligned) {
                out += ' ';
            } else if (style_.form == RuledStyle::Form::Terminated || &column != &columns_.back()) {
                out += style_.delimiter;
            }
        }
        out += '\n';
    }

    std::vector<Column> columns_;
    RuledStyle style_;
};

}  // namespace berth::cli
