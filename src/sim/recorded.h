/// What happened on the machine that a trace comes from.
#pragma once

#include "sim/schedule.h"
#include "sim/trace.h"

namespace berth::sim {

Schedule recorded_schedule(const Trace& trace);

/// The most that were in use at once.
std::uint64_t peak_processors(const Schedule& schedule);

}  // namespace berth::sim
