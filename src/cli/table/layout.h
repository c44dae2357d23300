/// The format languages of squeue and sinfo: -o "%.18i %j" and -O "JobID:.18,Name".
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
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

    /// Brings `cell` to the width, and adds the suffix.
    void fit(std::string& cell, bool may_overflow) const;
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
        out += prefix_;
        for (const auto& [field, slot] : columns_) {
            std::string cell{field->name.header};
            slot.fit(cell, (field->name.overflow & HeaderOverflows) != 0);
            out += cell;
        }
        out += '\n';
    }

    /// Writes the rows of one listing. Most cells are like the one above, and so are only copied.
    class Writer {
    public:
        Writer(const Layout& layout, const Notation& notation)
            : layout_{layout}, notation_{notation}, above_(layout.columns_.size()) {}

        /// Any text that the row's values borrow must outlive the writer.
        template <class Row>
        void append_row(std::string& out, const Row& row) {
            out += layout_.prefix_;
            for (auto cell = above_.begin(); const auto& [field, slot] : layout_.columns_) {
                if (Value value = field->value(row); cell->value != value) {
                    cell->text.clear();
                    notation_.append(cell->text, value);
                    slot.fit(cell->text, (field->name.overflow & ValueOverflows) != 0);
                    cell->value = std::move(value);
                }
                out += cell++->text;
            }
            out += '\n';
        }

    private:
        struct Cell {
            std::optional<Value> value;
            std::string text;
        };

        const Layout& layout_;
        const Notation& notation_;
        std::vector<Cell> above_;
    };

private:
    std::string prefix_;
    std::vector<Column> columns_;
    std::vector<std::string> unknown_;
};

}  // namespace berth::cli
