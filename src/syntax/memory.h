/// Sizes of memory and disk: "500", "4G", "2.5gb".
#pragma once

#include <string>
#include <string_view>

#include "base/mebibytes.h"
#include "base/result.h"

namespace berth {

/// The most that may be asked for or configured: small enough to multiply by any count of CPUs.
inline constexpr Mebibytes max_memory{std::int64_t{1} << 36};

/// A bare number is in mebibytes. A part of a mebibyte is rounded up.
Result<Mebibytes> parse_memory(std::string_view text);

/// In the largest unit that Slurm finds exact: "500M", "1.50G", "120000M", "0".
std::string format_memory(Mebibytes size);

}  // namespace berth
