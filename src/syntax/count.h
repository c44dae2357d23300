/// Counts that may end in a letter for a power of 1024: "12", "4k", "2G".
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace berth {

/// `suffixes` is as much of "kmgt" as is allowed. Unset if `text` does not look like a count. One
/// that is too large comes back as one above `most`.
std::optional<std::int64_t> parse_scaled(std::string_view text, std::string_view suffixes, std::int64_t most);

}  // namespace berth
