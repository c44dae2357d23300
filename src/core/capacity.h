/// A record of what the cluster had and how much of it was down, for sreport.
#pragma once

#include "core/state.h"

namespace berth {

/// Stores it, if `has_new_capacity` says that it may have changed and it has.
void note_capacity(State& state);

}  // namespace berth
