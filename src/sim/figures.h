/// Numbers as the reports show them to people.
#pragma once

#include <cstdint>
#include <string>

#include "sim/metrics.h"

namespace berth::sim {

/// "28,467".
std::string format_count(std::uint64_t count);

/// In the two largest units: "42s", "5m 03s", "1h 54m", "3d 00h".
std::string format_length(Seconds length);

/// "68.5%" for 0.685.
std::string format_share(double share);

}  // namespace berth::sim
