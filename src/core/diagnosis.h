/// Why a job cannot run in a partition, in words, and the nearest request that could.
#pragma once

#include <string>
#include <vector>

#include "core/routing.h"

namespace berth {

Refusal diagnose(Layout& layout, const JobSpec& spec, PartitionIndex partition, Bar bar);
Refusal diagnose(Layout& layout, const JobSpec& spec, PartitionIndex partition, const Breach& breach);
/// Nothing if it could run.
std::optional<Refusal> obstacle_in(Layout& layout, const JobSpec& spec, const Route& route);

/// "account physics has GrpTRES=cpu=4, with 3 in use, and the job needs 2 more".
std::string describe(const Breach& breach);

/// A line for each filter that ruled out some of the partition's nodes.
std::vector<std::string> describe_misfits(const Layout& layout, const ResourceRequest& request,
                                          PartitionIndex partition);

/// "3 nodes (m3a[000-002])". A long list of names is cut short.
std::string describe_nodes(const Inventory& inventory, std::span<const NodeIndex> nodes);

}  // namespace berth
