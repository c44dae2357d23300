/// Host lists: "m3a[000-021],r2i[4-7]n[0-8],login[1-4]-ib".
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth {

inline constexpr std::size_t max_hosts = 262144;

/// The names in the order written. A list of more than `max_hosts` is refused before it is expanded.
Result<std::vector<std::string>> expand_hostlist(std::string_view text);

/// Folds neighbouring names into ranges, keeping their order.
std::string fold_hostlist(std::span<const std::string> names);

/// The order of nodes everywhere: by letters, and by value where both names have digits.
bool host_less(std::string_view a, std::string_view b);

}  // namespace berth
