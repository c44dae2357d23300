/// `berth why`: what a job is doing, and what keeps it waiting or what ended it, in plain words.
#pragma once

#include "core/state.h"

namespace berth {

/// `past` is the part of what `ref` names that has ended.
proto::Explanation explain(State& state, const JobRef& ref, const Past& past, const Sight& sight);

}  // namespace berth
