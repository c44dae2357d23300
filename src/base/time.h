/// Time as the scheduler counts it: whole seconds.
#pragma once

#include <chrono>

namespace berth {

using namespace std::chrono_literals;

using Duration = std::chrono::seconds;
using Seconds = std::chrono::duration<double>;
using Time = std::chrono::sys_seconds;

constexpr double in_seconds(Duration duration) { return Seconds{duration}.count(); }

/// No time limit. A century is beyond any real one, and still safe to add to a `Time`.
inline constexpr Duration unlimited = std::chrono::years{100};

/// From `from` up to, but not including, `until`.
struct Interval {
    Time from;
    Time until;
};

/// For the shells and the commands. The state machines are told the time.
inline Time wall_clock() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

}  // namespace berth
