/// Counts jobs by partition, and towards the limits on how many may be submitted and how many may gain age at once.
#pragma once

#include <functional>

#include "core/state.h"

namespace berth {

/// A negative `tasks` uncounts them.
void count_submitted(Layout& layout, const JobSpec& spec, std::int64_t tasks);
/// Counts all at once, in a new layout.
void count_all_submitted(Layout& layout);
Verdict<> check_room_to_submit(Layout& layout, const JobSpec& spec, std::int64_t tasks);

/// Ascending, and among others: all that run, and all of any user who has a job on such terms.
std::vector<JobId> jobs_on_terms(const State& state, const std::function<bool(const Terms&)>& is_wanted);

/// Moves a job from its partitions' counts of waiting jobs to that of running ones or, with a `sign` of -1, back.
void count_running(Layout& layout, const Job& job, int sign);

/// Lets a job that is free to start gain age, if its limits have room. A range counts as one job.
void begin_accrual(State& state, Job& job);
/// The job keeps its age, for when it is counted again. The next that waits for room is put up for review.
void end_accrual(State& state, JobId job);

}  // namespace berth
