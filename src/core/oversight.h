/// What the controller does to running jobs unasked: it preempts them, reminds their owners, and
/// stops those whose budgets are spent.
#pragma once

#include "core/state.h"

namespace berth {

/// Preempts as many jobs as the planner says, and puts those that they make way for first in line.
/// Returns whether any job was put there.
bool make_way(State& state);

/// Notes when a running job next needs looking at. For any change to its limit, state or mail.
void set_running_alarm(State& state, const Job& job);

/// Does what is due.
void oversee(State& state);
std::optional<Time> next_oversight(const State& state);

}  // namespace berth
