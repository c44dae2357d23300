#include "syntax/memory.h"

#include <optional>
#include <ranges>

#include <fmt/core.h>

#include "base/text.h"

namespace berth {
namespace {

/// In kibibytes.
std::optional<std::int64_t> unit_of(std::string_view suffix) {
    if (suffix.empty()) return 1024;
    const std::string lower = to_lower(suffix);
    const std::size_t power = std::string_view{"kmgtp"}.find(lower[0]);
    const std::string_view rest = std::string_view{lower}.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return std::nullopt;
    return std::int64_t{1} << (10 * power);
}

/// `unit` times the fraction whose decimal places are `places`, rounded up.
std::int64_t scale_fraction(std::string_view places, std::int64_t unit) {
    std::int64_t scaled = 0;
    for (const char digit : std::views::reverse(places)) scaled = (scaled + (digit - '0') * unit + 9) / 10;
    return scaled;
}

}  // namespace

Result<Mebibytes> parse_memory(std::string_view text) {
    const std::string_view size = trim(text);
    const std::string_view number = size.substr(0, size.find_first_not_of("0123456789."));
    const std::string_view whole = number.substr(0, number.find('.'));
    const std::string_view places = number.substr(std::min(number.size(), whole.size() + 1));
    const auto unit = unit_of(size.substr(number.size()));
    if (!unit || (whole.empty() && places.empty()) || places.contains('.')) {
        return fail(fmt::format("\"{}\" is not a size", text),
                    "write a number, then K, M, G, T or P; a bare number is in M");
    }

    const std::int64_t most = max_memory.count() * 1024;
    const auto units = whole.empty() ? 0 : parse_number<std::int64_t>(whole);
    const std::int64_t kibibytes =
        units && *units <= most / *unit ? *units * *unit + scale_fraction(places, *unit) : most + 1;
    if (kibibytes > most) return fail(fmt::format("{} is above the limit of {}", size, format_memory(max_memory)));
    return Mebibytes{(kibibytes + 1023) / 1024};
}

std::string format_memory(Mebibytes size) {
    if (size.count() == 0) return "0";
    constexpr std::string_view units = "MGTP";
    std::size_t unit = 0;
    for (std::int64_t count = size.count();; count /= 1024, ++unit) {
        if (count < 1024 || count % 512 != 0 || unit + 1 == units.size())
            return fmt::format("{}{}", count, units[unit]);
        if (count % 1024 != 0) return fmt::format("{}.50{}", count / 1024, units[unit + 1]);
    }
}

}  // namespace berth
