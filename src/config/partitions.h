/// The PartitionName lines of slurm.conf.
#pragma once

#include <span>
#include <vector>

#include "config/nodes.h"
#include "model/partition.h"

namespace berth::config {

/// Each starts from `first`, changed by the DEFAULT lines before it.
Result<std::vector<Partition>> read_partitions(std::span<const Line> lines, const Partition& first,
                                               const NodeNames& names, Report& report);

}  // namespace berth::config
