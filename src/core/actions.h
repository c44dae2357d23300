/// What users and admins do to jobs: cancel, signal, hold, release, requeue, suspend, resume, update.
#pragma once

#include "core/state.h"

namespace berth {

/// The ended jobs that an action reads. Those of a requeue must come whole.
std::vector<JobRef> pasts_needed(const State& state, const proto::ActOnJobs& request, const Pasts& pasts);

proto::Outcomes act_on_jobs(State& state, const Caller& caller, const proto::ActOnJobs& request, const Pasts& pasts);

/// Whether a job with this id has ever been accepted.
bool was_issued(const State& state, JobId id);

}  // namespace berth
