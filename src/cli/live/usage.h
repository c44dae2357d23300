/// What a step that is running has used so far, which only its nodes know.
#pragma once

#include "api/state_dir.h"
#include "model/job.h"
#include "model/refusal.h"

namespace berth::cli {

/// Counts what the step's record has from the nodes on which it has ended.
Verdict<Usage> measure_step(const StateDir& dir, const Job& job, const Step& step);

}  // namespace berth::cli
