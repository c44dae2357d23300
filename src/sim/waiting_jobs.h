/// Asks the state machine why its jobs wait, as squeue does. Most reasons are worked out only for a listing.
#pragma once

#include <map>

#include "core/cluster.h"

namespace berth::sim {

/// The agent speaks for root, and has no other request under way.
std::map<JobId, Reason> waiting_jobs(Cluster& cluster, AgentId agent, Time now);

}  // namespace berth::sim
