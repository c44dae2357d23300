/// The --sort of squeue and sinfo: "P,t,-p".
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/result.h"
#include "cli/table/value.h"

namespace berth::cli {

struct SortKey {
    char letter = 0;
    bool descending = false;
    bool as_configured = false;  // sinfo's "#P".

    bool operator==(const SortKey&) const = default;
};

std::vector<SortKey> parse_sort_keys(std::string_view text);

/// The one of `fields` that has this letter. The error, which is a whole line, shows `example`.
template <class Field>
Result<const Field*> find_sort_field(std::string_view command, std::span<const Field> fields, char letter,
                                     std::string_view example) {
    for (const Field& field : fields) {
        if (field.name.letter == letter) return &field;
    }
    return fail(fmt::format("{}: error: Invalid sort specification: {}", command, letter),
                fmt::format("sort by the letters of --format, such as -S {}", example));
}

/// Sorts the places of a table's rows. Each key is turned into one number a row, so that a value is
/// worked out once, however many times it is compared.
class RowOrder {
public:
    using TextOrder = bool (*)(std::string_view, std::string_view);

    explicit RowOrder(std::size_t rows) : rows_{rows} {}

    /// Adds a key that decides between rows that all earlier keys find equal. Text, such as "N/A",
    /// comes after numbers, and is in the order of its bytes unless `text_order` gives another.
    void then_by(const std::function<Value(std::size_t)>& value_of_row, bool descending,
                 TextOrder text_order = nullptr);

    /// Rows that no key tells apart keep their order.
    std::vector<std::uint32_t> sorted() const;

private:
    std::size_t rows_;
    std::vector<std::vector<std::int64_t>> keys_;
};

}  // namespace berth::cli
