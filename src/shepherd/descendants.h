/// The processes below another. A subreaper adopts its orphans, so none of a job's can leave its tree.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <span>
#include <vector>

namespace berth {

/// A process that forks while its tree is killed may be missed, so killing goes on until none is left.
inline constexpr std::chrono::milliseconds between_kills{50};

/// Parents come before their children. Those of `spared` are left out, with all below them.
std::vector<pid_t> descendants_of(pid_t root, std::span<const pid_t> spared = {});

/// In that order, so that a script does not go on to its next line first.
void signal_descendants(pid_t root, int number, std::span<const pid_t> spared = {});

}  // namespace berth
