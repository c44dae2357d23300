/// What `scontrol show` prints of nodes, partitions, licences, reservations and switches.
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

std::string reservation_sheet(const ReservationStatus& status, const SheetStyle& style);

std::string switch_sheet(const ClusterStatus& cluster, const Switch& each);

}  // namespace berth::cli::scontrol
