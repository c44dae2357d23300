#include "syntax/duration.h"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

constexpr Duration day = std::chrono::days{1};

/// Numbers between colons. The first counts in the first of `units`, and so on.
std::optional<Duration> sum_fields(std::span<const std::string_view> fields, std::span<const Duration> units) {
    if (fields.size() > units.size()) return std::nullopt;
    Duration sum{};
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const auto count = parse_number<std::uint32_t>(fields[i]);
        if (!count) return std::nullopt;
        sum += *count * units[i];
    }
    return sum;
}

std::optional<Duration> read_duration(std::string_view text) {
    constexpr std::array<Duration, 4> units{day, 1h, 1min, 1s};
    const std::size_t dash = text.find('-');
    if (dash == text.npos) {
        const auto fields = split(text, ':');
        if (fields.empty()) return std::nullopt;
        return sum_fields(fields, std::span{units}.last(fields.size() == 3 ? 3 : 2));
    }
    auto fields = split(text.substr(dash + 1), ':');
    fields.insert(fields.begin(), text.substr(0, dash));
    return sum_fields(fields, units);
}

std::string format(Duration duration, bool padded) {
    if (duration >= unlimited) return "UNLIMITED";
    if (duration < 0s) return "INVALID";
    const auto hours = duration % day / 1h;
    const auto minutes = duration % 1h / 1min;
    const auto seconds = duration % 1min / 1s;
    if (duration >= day) return fmt::format("{}-{:02}:{:02}:{:02}", duration / day, hours, minutes, seconds);
    if (padded) return fmt::format("{:02}:{:02}:{:02}", hours, minutes, seconds);
    if (hours > 0) return fmt::format("{}:{:02}:{:02}", hours, minutes, seconds);
    return fmt::format("{}:{:02}", minutes, seconds);
}

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
    if (text == "-1" || equals_ignoring_case(text, "INFINITE") || equals_ignoring_case(text, "UNLIMITED"))
        return unlimited;
    if (const auto duration = read_duration(text)) return std::min(*duration, unlimited);
    return fail(fmt::format("\"{}\" is not a length of time", text),
                "write MINUTES, MM:SS, HH:MM:SS, DAYS-HH, DAYS-HH:MM or DAYS-HH:MM:SS");
}

Result<Duration> parse_time_limit(std::string_view text) {
    const Duration duration = BERTH_TRY(parse_duration(text));
    return std::min<Duration>(std::chrono::ceil<std::chrono::minutes>(duration), unlimited);
}

std::string format_duration(Duration duration) { return format(duration, false); }

std::string format_duration_padded(Duration duration) { return format(duration, true); }

std::string format_cpu_time(Duration time) {
    return time < unlimited ? format_duration_padded(time)
                            : fmt::format("{}-{}", time / day, format_duration_padded(time % day));
}

}  // namespace berth
