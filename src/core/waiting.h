/// Where a waiting job waits: in the planner's queue, or parked on whatever else holds it back.
#pragma once

#include "core/state.h"

namespace berth {

/// Sets the likely run time and the patience of a job that is free to start.
void foresee(const State& state, Job& job);

/// Takes in a job that is new, or that has been brought back from the history.
Job& join_queue(State& state, Job job, const Pasts& pasts);

/// Works out afresh what a waiting job waits for. One that can never run is marked, for `review_due` to end.
void review(State& state, Job& job);

/// Does the chores, then reviews the jobs whose circumstances have changed or whose alarms have come. If they
/// are many it leaves a backlog, and does nothing until `State::has_backlog` is cleared for the next turn.
void review_due(State& state);

/// Takes a waiting job out of wherever it waits.
void leave_queue(State& state, const Job& job);

/// Gives one task of a range a record of its own, which waits nowhere yet.
Job& split_task(State& state, Job& range, std::uint32_t task);

/// Ends a job that holds no nodes, and moves it to the history.
void finish(State& state, JobId id, Ending ending, Reason reason);

Reason reason_for(Hold hold);

}  // namespace berth
