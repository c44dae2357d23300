/// A cluster in an allocation of Slurm's has a steward: a process that `berth up` leaves behind, which holds the folder
/// against other allocations, runs the controller and the srun that has the agents, and ends each when the other goes.
#pragma once

#include "api/state_dir.h"
#include "base/result.h"

namespace berth::cli {

/// Returns the exit status, once the cluster takes jobs. It returns in the steward too, when that fails or is done.
Result<int> up_in_allocation(const StateDir& dir);

/// Returns when the agents of all nodes have gone.
Result<int> down_in_allocation(const StateDir& dir);

}  // namespace berth::cli
