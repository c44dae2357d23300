/// The format languages of squeue and sinfo: -o "%.18i %j" and -O "JobID:.18,Name".
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/table/value.h"

namespace berth::cli {

/// What Slurm lets run over the width of a column that is aligned right. All else is cut to fit.
enum Overflow : std::uint8_t { NoOverflow = 0, HeaderOverflows = 1, ValueOverflows = 2, BothOverflow = 3 };

/// How a format names a field, and what heads its column.
struct FieldName {
    char letter = 0;         // For -o, if it has one.
    std::string_view names;  // For -O. Older spellings follow a '|'.
    std::string_view header;
    Overflow overflow = NoOverflow;
};

/// One field of a format.
struct Slot {
    std::string key;        // A letter or a name.
    std::size_t width = 0;  // Zero is as wide as each value.
    bool align_right = false;
    std::string suffix;
    std::string if_unknown;  // What is printed in its place if no field has the key.
};

struct Format {
    bool by_letter = true;
    std::string prefix;
    std::vector<Slot> slots;

    static Format of_letters(std::string_view text);
    static Format of_names(std::string_view text);

    bool selects(const Slot& slot, const FieldName& field) const;
};

/// A format bound to a table of fields, each with a `name` and a function `value` of a row.
template <class Field>
class Layout {
public:
    struct Column {
        const Field* field;
        Slot slot;
    };

    Layout(const Format& format, std::span<const Field> fields) : prefix_{format.prefix} {
        for (const Slot& slot : format.slots) {
            const auto found =
                std::ranges::find_if(fields, [&](const Field& f) { return format.selects(slot, f.name); });
            if (found != fields.end()) {
                columns_.push_back({&*found, slot});
            } else {
                unknown_.push_back(slot.key);
                (columns_.empty() ? prefix_ : columns_.back().slot.suffix) += slot.if_unknown;
            }
        }
    }

    std::span<Column> columns() { return columns_; }
    std::span<const Column> columns() const { return columns_; }

    /// The keys that no field has. As in Slurm, they are reported and stop nothing.
    std::span<const std::string> unknown() const { return unknown_; }

    void append_header(std::string& out) const {
        append_line(out, HeaderOverflows, [&](const Field& field) { out += field.name.header; });
    }

    template <class Row>
    void append_row(std::string& out, const Row& row, const Notation& notation) const {
        append_line(out, ValueOverflows, [&](const Field& field) { notation.append(out, field.value(row)); });
    }

private:
    void append_line(std::string& out, Overflow line, const auto& append_cell) const {
        out += prefix_;
        for (const auto& [field, slot] : columns_) {
            const std::size_t start = out.size();
            append_cell(*field);
            if (slot.width != 0) {
                if (!slot.align_right || (field->name.overflow & line) == 0) cut(out, start, slot.width);
                pad(out, start, slot.width, slot.align_right);
            }
            for (const char c : slot.suffix) out += c;
        }
        out += '\n';
    }

    std::string prefix_;
    std::vector<Column> columns_;
    std::vector<std::string> unknown_;
};

}  // namespace berth::cli
