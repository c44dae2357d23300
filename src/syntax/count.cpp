#include "syntax/count.h"

#include "base/text.h"

namespace berth {

std::optional<std::int64_t> parse_scaled(std::string_view text, std::string_view suffixes, std::int64_t most) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    const std::string suffix = to_lower(text.substr(digits.size()));
    const std::size_t unit = suffix.size() == 1 ? suffixes.find(suffix) : std::string::npos;
    if (digits.empty() || (!suffix.empty() && unit == std::string::npos)) return std::nullopt;
    const std::size_t shift = suffix.empty() ? 0 : 10 * (unit + 1);
    const auto count = parse_number<std::int64_t>(digits);
    return count && *count <= most >> shift ? *count << shift : most + 1;
}

}  // namespace berth
