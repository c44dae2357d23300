/// Changes to the nodes, the partitions and the configuration as a whole. The jobs are kept.
#pragma once

#include "core/state.h"

namespace berth {

/// Lays the jobs out on a new site.
void install(State& state, Site site);

/// Tells the planner which nodes can take jobs, and the agent which nodes it has.
void refresh_nodes(State& state);

Verdict<> update_nodes(State& state, const Identity& caller, const proto::UpdateNodes& update);
Verdict<> update_partition(State& state, const proto::UpdatePartition& update);

}  // namespace berth
