/// Why a job that is free to start has not: who holds what it needs, who is ahead, and until when.
#pragma once

#include "core/narrative.h"
#include "core/state.h"

namespace berth {

/// For a job that is in the planner's queue.
void explain_queued(State& state, const Job& job, const Narrative& story);

}  // namespace berth
