/// When a job in the planner's queue will start, in two opinions.
#pragma once

#include "core/state.h"

namespace berth {

/// Whether a planned moment is a real one, and not the end of a job that has no time limit.
constexpr bool is_foreseeable(Time time, Time now) { return time < now + unlimited / 2; }

Forecast forecast_of(const Booking& booking, const Inventory& inventory);

/// If every job runs to its limit: its promise, or else its earliest fit around the promises to others.
std::optional<Booking> planned_start(const State& state, JobId job, std::size_t option);

/// If every job runs as long as its owner's earlier ones did, and no newcomer goes ahead. Nothing rests on it.
std::optional<Time> likely_start(const State& state, JobId job, std::size_t option);

/// Null if it has none. Valid until the planner is next changed.
const Booking* promise_to(const State& state, JobId job, std::size_t option);

}  // namespace berth
