/// When an allocation ends, Slurm signals its processes one by one and its nodes one by one. So a script may die, or
/// exit because its command has, before its shepherd is told why. The shepherd waits a little before it believes an
/// end.
#pragma once

#include <algorithm>

#include "shepherd/moment.h"

namespace berth {

inline constexpr auto longest_sweep = 2s;

/// A failure may come from another node's tasks. A success can be false only if the script ignores how its command
/// ended, and that wait costs every job, so it is kept small beside the job's own time.
constexpr std::chrono::milliseconds time_in_doubt(bool has_succeeded, Clock::duration has_run) {
    if (!has_succeeded) return longest_sweep;
    return std::clamp<std::chrono::milliseconds>(std::chrono::floor<std::chrono::milliseconds>(has_run / 50), 0ms,
                                                 250ms);
}

}  // namespace berth
