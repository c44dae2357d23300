/// What a step that is running has used so far, which only its nodes know.
#pragma once

#include "api/state_dir.h"
#include "model/job.h"
#include "model/refusal.h"

namespace berth::cli {

/// Counts what the step's record has from the nodes on which it has ended.
Verdict<Usage> measure_step(const StateDir& dir, const Job& job, const Step& step);

/// Gives each step that runs an ending with its use so far. Returns whether it could, as only its owner and root can.
bool measure_running_steps(const StateDir& dir, Job& job, Time now);

}  // namespace berth::cli
