/// The parts of `berth why` that tell of the site's policy: limits, reservations and priority.
#pragma once

#include "core/narrative.h"
#include "core/state.h"

namespace berth {

/// The limit, its owner, its value, the present use, and the jobs whose ends would ease it.
void explain_limit(const State& state, const Breach& breach, const Narrative& story);

/// The job's own reservation, and those that it would run into if it started now.
void explain_fences(const State& state, const Option& option, const Narrative& story);

void explain_priority(const State& state, const Job& job, const Option& option, const Narrative& story);

}  // namespace berth
