/// Counts jobs towards the limits on how many may be submitted, and on how many may gain age at once.
#pragma once

#include "core/state.h"

namespace berth {

/// A negative `tasks` uncounts them.
void count_submitted(Layout& layout, const JobSpec& spec, std::int64_t tasks);
Verdict<> check_room_to_submit(Layout& layout, const JobSpec& spec, std::int64_t tasks);

/// Lets a job that is free to start gain age, if its limits have room. A range counts as one job.
void begin_accrual(State& state, Job& job);
/// The job keeps its age, for when it is counted again. The next that waits for room is put up for review.
void end_accrual(State& state, JobId job);

}  // namespace berth
