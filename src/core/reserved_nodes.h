/// Which nodes and licences a reservation gets, and whether it can have them.
#pragma once

#include "core/state.h"

namespace berth {

/// Fills in its nodes, choosing `count` of them unless that is zero, and the flags that tell how it
/// came by them. `old` is what it was before, if it is not new.
Verdict<> settle_nodes(const State& state, Reservation& reservation, std::uint32_t count, const Fence* old);

}  // namespace berth
