/// The cluster as sinfo, scontrol and `berth status` see it.
#pragma once

#include "core/state.h"

namespace berth {

proto::Pong describe_health(const State& state);
Verdict<proto::ClusterView> describe_cluster(const State& state, const Caller& caller,
                                             const proto::DescribeCluster& request);

/// Adds a row for each partition that is not hidden. The cost follows the number of nodes, and not that of jobs.
void describe_queues(const State& state, proto::ClusterView& view);

std::vector<std::string> partitions_hidden_from(const State& state, const Caller& caller);

}  // namespace berth
