/// A runner: the child of a shepherd that runs a step's tasks on one node and speaks with srun. It is
/// the job's owner, so nothing that srun sends is read with privilege.
#pragma once

#include "shepherd/as_user.h"
#include "shepherd/step/leash.h"

namespace berth {

/// For the node at `place` in the step. Leaves its ending on the leash.
ChildExit run_step(const Assignment& assignment, const Step& step, std::uint32_t place, Leash leash);

}  // namespace berth
