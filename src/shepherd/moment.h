/// Points in time for a loop that polls.
#pragma once

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <optional>

#include "base/time.h"

namespace berth {

/// The wall clock, since that is what the controller's deadlines are on.
using Clock = std::chrono::system_clock;
using Moment = Clock::time_point;
using Due = std::optional<Moment>;

inline bool has_come(Due due) { return due && Clock::now() >= *due; }

inline Due earliest(std::initializer_list<Due> dues) {
    return std::min(dues, [](Due a, Due b) { return a && (!b || *a < *b); });
}

/// For poll(2). The clock may be set meanwhile, so no wait is long.
inline int milliseconds_until(Due due) {
    if (!due) return -1;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(*due - Clock::now());
    return static_cast<int>(std::clamp<std::chrono::milliseconds>(left, 0ms, 10s).count());
}

}  // namespace berth
