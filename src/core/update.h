/// `scontrol update job`.
#pragma once

#include "core/state.h"

namespace berth {

/// Makes all of the changes or none. The caller is the job's owner, an operator or a coordinator.
Verdict<> update_job(State& state, const Caller& caller, Job& job, const proto::ActOnJobs::Update& update,
                     const Pasts& pasts);

}  // namespace berth
