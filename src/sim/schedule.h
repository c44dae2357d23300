/// When each job of a trace ran.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.h"
#include "sim/dropped.h"

namespace berth::sim {

/// A job's last attempt.
struct Slot {
    Interval when;
    std::uint32_t processors = 0;  // That it held, which may be more than it asked for.
};

struct Schedule {
    std::vector<std::optional<Slot>> slots;  // For each of the trace's jobs. One that has none is among the dropped,
    Dropped dropped;                         // with those that the trace itself dropped.
    std::uint64_t preemptions = 0;
};

}  // namespace berth::sim
