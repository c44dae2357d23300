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

/// What `berth why` said of a job that had to wait, at its arrival.
struct Outlook {
    std::size_t place = 0;  // In the trace.
    Time planned;
    Time likely;
};

struct Schedule {
    std::vector<std::optional<Slot>> slots;  // For each of the trace's jobs. One that has none is among the dropped,
    Dropped dropped;                         // with those that the trace itself dropped.
    std::uint64_t preemptions = 0;
    std::optional<std::vector<Outlook>> outlooks;  // Of a sample, if they were asked for.
};

}  // namespace berth::sim
