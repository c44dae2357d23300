/// What show_cluster prints: what is free on each node, and the totals by partition and by model of GPU.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/facts/cluster.h"

namespace berth::cli::show_cluster {

struct Query {
    std::vector<std::string> partitions;  // Empty for all that the caller sees.
    bool only_totals = false;
};

Result<std::string> render(const Query& query, const ClusterStatus& cluster);

}  // namespace berth::cli::show_cluster
