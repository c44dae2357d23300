/// The limits that hold for a user's jobs, and how much of each is taken.
#pragma once

#include "core/state.h"

namespace berth {

/// Adds each limit once, under whichever of the caller's accounts, QOS and partitions it holds.
void describe_own_limits(const State& state, const Caller& caller, proto::ClusterView& view);

}  // namespace berth
