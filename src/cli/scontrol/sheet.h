/// A record as scontrol shows it: lines of Key=value words, or with -o all of them on one line.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "cli/facts/job.h"
#include "cli/table/value.h"

namespace berth::cli::scontrol {

struct SheetStyle {
    Notation notation;
    TaskListLimit task_lists;
    bool one_line = false;
    bool details = false;
};

class Sheet {
public:
    struct Item {
        std::string_view key;
        Value value;
    };

    explicit Sheet(const SheetStyle& style) : style_{style} {}

    const SheetStyle& style() const { return style_; }

    /// Starts a line, with `indent` more spaces than the others have.
    Sheet& line(std::initializer_list<Item> items, std::size_t indent = 0);
    /// A line of one item, unless its value is empty.
    Sheet& line_if_any(std::string_view key, std::string_view value);
    /// Adds to the present line.
    Sheet& more(std::initializer_list<Item> items);
    /// Some of Slurm's lines end in a space, which `cut -d' '` counts.
    Sheet& space();

    /// The record, and the empty line that parts it from the next.
    std::string text() const;

private:
    void append(const Item& item);

    const SheetStyle& style_;
    std::string text_;
};

inline const char* yes_or_no(bool value) { return value ? "YES" : "NO"; }

}  // namespace berth::cli::scontrol
