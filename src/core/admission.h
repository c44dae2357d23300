/// Whether a job is accepted, and with what filled in.
#pragma once

#include "core/state.h"

namespace berth {

/// Checks a request against the site and its owner's rights, and fills in its defaults. `by` is who
/// asks, which is an admin when they update someone's job.
Verdict<JobSpec> admit_request(State& state, JobRequest request, const Identity& owner, const Caller& by);

Verdict<> check_job_name(const std::string& name);
Verdict<> check_app_time(const Site& site, const std::string& type, Duration limit);

/// The ended jobs that a submission depends on.
std::vector<JobRef> pasts_needed(const State& state, const proto::Submit& submit);

Verdict<proto::Accepted> submit(State& state, const Caller& caller, const proto::Submit& submit, const Pasts& pasts);

}  // namespace berth
