/// What would start a waiting job now. Each change is put to the planner before it is offered.
#pragma once

#include <string>
#include <vector>

#include "core/state.h"

namespace berth {

/// Whole sentences. The job is left as it was.
std::vector<std::string> ways_to_start(State& state, const Job& job);

}  // namespace berth
