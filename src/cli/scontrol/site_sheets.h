/// What `scontrol show` prints of nodes, partitions and licences.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/facts/cluster.h"
#include "cli/scontrol/sheet.h"

namespace berth::cli::scontrol {

/// `partitions` names those that the node is in.
std::string node_sheet(const ClusterStatus& cluster, const NodeStatus& status, std::span<const std::string> partitions,
                       const SheetStyle& style);

std::string partition_sheet(const ClusterStatus& cluster, const Partition& partition, const SheetStyle& style);

std::string licence_sheet(const LicenceUse& licence, const SheetStyle& style);

}  // namespace berth::cli::scontrol
