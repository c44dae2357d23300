/// Holds the controller's several accounts of its resources against each other.
#pragma once

#include "core/state.h"

namespace berth::faults {

/// Works out from the jobs' own records what each node has given out. Nothing may be given twice, and the planner,
/// the ledger and the hosts must say the same. So all is free when there are no jobs.
void check_books(const State& state);

}  // namespace berth::faults
