#include "sim/axes.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "sim/figures.h"

namespace berth::sim {
namespace {

using std::chrono::days;

struct Mark {
    Duration length;
    std::string_view label;
};

/// The least of 1, 2, 5, 10, 20 and so on that reaches `count`.
std::int64_t round_up(std::int64_t count) {
    for (std::int64_t power = 1;; power *= 10) {
        for (const std::int64_t step : {power, 2 * power, 5 * power}) {
            if (step >= count) return step;
        }
    }
}

}  // namespace

Axis share_axis() { return {.ticks = {{0, "0%"}, {0.25, "25%"}, {0.5, "50%"}, {0.75, "75%"}, {1, "100%"}}}; }

Axis count_axis(double most) {
    Axis axis{.low = 1, .is_logarithmic = true, .ticks = {{1, "≤1"}}};
    do {
        axis.high *= 10;
        axis.ticks.emplace_back(axis.high, format_count(static_cast<std::uint64_t>(axis.high)));
    } while (axis.high < most);
    return axis;
}

Axis wait_axis(Seconds least, Seconds most) {
    constexpr auto marks = std::to_array<Mark>({{1s, "≤1 s"},
                                                {10s, "10 s"},
                                                {1min, "1 min"},
                                                {10min, "10 min"},
                                                {1h, "1 h"},
                                                {6h, "6 h"},
                                                {days{1}, "1 d"},
                                                {days{7}, "7 d"},
                                                {days{30}, "30 d"},
                                                {days{365}, "1 y"},
                                                {days{3650}, "10 y"}});
    std::size_t first = 0;
    while (first + 2 < marks.size() && marks[first + 1].length <= least) ++first;
    Axis axis{.low = Seconds{marks[first].length}.count(), .is_logarithmic = true};
    for (const auto& [length, label] : std::span{marks}.subspan(first)) {
        axis.high = Seconds{length}.count();
        axis.ticks.emplace_back(axis.high, std::string{label});
        if (axis.ticks.size() > 1 && length >= most) break;
    }
    return axis;
}

Axis clock_axis(Duration span) {
    constexpr std::int64_t most_steps = 12;
    Mark unit{1s, "Seconds"};
    for (const Mark larger : {Mark{1min, "Minutes"}, Mark{1h, "Hours"}, Mark{days{1}, "Days"}}) {
        if (span >= 4 * larger.length) unit = larger;
    }
    Axis axis{.high = Seconds{span}.count(), .title = fmt::format("{} since the first submission", unit.label)};
    const std::int64_t step = round_up(span / unit.length / most_steps + 1);
    for (std::int64_t count = 0; count * unit.length <= span; count += step)
        axis.ticks.emplace_back(Seconds{count * unit.length}.count(), format_count(count));
    return axis;
}

Axis class_axis(const std::vector<std::string>& labels, std::string title) {
    Axis axis{.low = -0.5, .high = static_cast<double>(labels.size()) - 0.5, .title = std::move(title)};
    for (const std::string& label : labels) axis.ticks.emplace_back(static_cast<double>(axis.ticks.size()), label);
    return axis;
}

}  // namespace berth::sim
