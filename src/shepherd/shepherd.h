/// Runs the jobs that an agent gives it, one at a time, and outlives that agent if a job does.
#pragma once

#include "api/state_dir.h"
#include "base/fd.h"
#include "base/result.h"

namespace berth {

/// Agents connect to `listener`, and bring callers to `door`. Returns once there is neither an agent nor a job.
Result<> run_shepherd(const StateDir& dir, Slot slot, Fd listener, Fd door);

}  // namespace berth
