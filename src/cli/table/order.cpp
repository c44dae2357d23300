#include "cli/table/order.h"

#include <algorithm>
#include <limits>
#include <map>
#include <string>

namespace berth::cli {

std::vector<SortKey> parse_sort_keys(std::string_view text) {
    std::vector<SortKey> keys;
    SortKey next;
    for (const char c : text) {
        if (c == '-') {
            next.descending = true;
        } else if (c == '#') {
            next.as_configured = true;
        } else if (c != ',' && c != '+') {
            next.letter = c;
            keys.push_back(std::exchange(next, {}));
        }
    }
    return keys;
}

void RowOrder::then_by(const std::function<Value(std::size_t)>& value_of_row, bool descending, TextOrder text_order) {
    const TextOrder less = text_order ? text_order : [](std::string_view a, std::string_view b) { return a < b; };
    std::map<std::string, std::int64_t, TextOrder> ranks{less};
    std::vector<const std::int64_t*> rank_of_row;
    std::vector<std::int64_t> key(rows_);

    auto latest = ranks.end();  // Neighbours mostly have the same text.
    for (std::size_t row = 0; row < rows_; ++row) {
        const Value value = value_of_row(row);
        key[row] = value.number();
        if (!value.is_text()) continue;
        if (latest == ranks.end() || latest->first != value.text()) latest = ranks.emplace(value.text(), 0).first;
        rank_of_row.resize(rows_);
        rank_of_row[row] = &latest->second;
    }

    std::int64_t next_rank = std::numeric_limits<std::int64_t>::max() - std::ssize(ranks);
    for (auto& [text, rank] : ranks) rank = ++next_rank;
    for (std::size_t row = 0; row < rank_of_row.size(); ++row) {
        if (rank_of_row[row] != nullptr) key[row] = *rank_of_row[row];
    }
    if (std::ranges::adjacent_find(key, std::not_equal_to{}) == key.end()) return;
    if (descending) std::ranges::transform(key, key.begin(), std::bit_not{});
    keys_.push_back(std::move(key));
}

std::vector<std::uint32_t> RowOrder::sorted() const {
    std::vector<std::uint32_t> places(rows_);
    for (std::uint32_t row = 0; row < rows_; ++row) places[row] = row;
    // Rows mostly come in long runs, which suits a merge.
    std::ranges::stable_sort(places, [&](std::uint32_t a, std::uint32_t b) {
        for (const auto& key : keys_) {
            if (key[a] != key[b]) return key[a] < key[b];
        }
        return false;
    });
    return places;
}

}  // namespace berth::cli
