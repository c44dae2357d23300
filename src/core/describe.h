/// The cluster as sinfo, scontrol and `berth status` see it.
#pragma once

#include "core/state.h"

namespace berth {

proto::Pong describe_health(const State& state);
Verdict<proto::ClusterView> describe_cluster(const State& state, const Caller& caller,
                                             const proto::DescribeCluster& request);

std::vector<std::string> partitions_hidden_from(const State& state, const Caller& caller);

}  // namespace berth
