/// A cluster's nodes and partitions, and what sinfo and scontrol both say of them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"
#include "model/reservation.h"
#include "model/site.h"

namespace berth::cli {

struct LicenceUse {
    std::string name;
    std::int64_t total = 0;
    std::int64_t used = 0;
    std::int64_t reserved = 0;
};

struct ClusterStatus {
    std::string name;
    std::vector<NodeStatus> nodes;
    std::vector<Partition> partitions;
    std::vector<std::string> hidden_partitions;  // From the user who asked.
    std::vector<LicenceUse> licences;
    std::vector<std::string> tracked_gres;
    std::vector<std::string> gres_names;  // Each that some node has.
    std::vector<Setting> settings;
    PriorityPolicy priority;
    std::vector<ReservationStatus> reservations;
    std::vector<Switch> switches;

    const NodeStatus& operator[](NodeIndex index) const { return nodes.at(std::to_underlying(index)); }
    bool hides(const Partition& partition) const;
};

/// How busy a node is, apart from its flags. The numbers are Slurm's, which sinfo sorts by.
enum class NodeUse : std::uint8_t { Down = 1, Idle = 2, Allocated = 3, Mixed = 5 };

NodeUse node_use(const NodeStatus& status);

/// It is down or drained, and so takes no job.
bool is_closed(const NodeStatus& status);
/// The same, or it does not answer.
bool is_offline(const NodeStatus& status);

/// "MIXED+DRAIN", with `use` first.
std::string node_state_with_flags(const NodeStatus& status, NodeUse use);

const std::string& host_address(const Node& node);

/// "gpu:V100:3".
std::string configured_gres(const Node& node);

/// "gpu:V100:2(IDX:0-1)".
std::string gres_in_use(std::span<const GresUse> uses);

/// The same for a node, with a count of zero for each kind that only other nodes have.
std::string gres_in_use(const ClusterStatus& cluster, const NodeStatus& status);

/// "0.33".
std::string format_load(std::uint32_t percent);

/// All that a partition has, billed at its own weights.
Tres tres_of(const ClusterStatus& cluster, const Partition& partition);

/// The names of each node's partitions, in the order of the nodes.
std::vector<std::vector<std::string>> partitions_by_node(const ClusterStatus& cluster);

/// All that a node has, billed as the dearest of its partitions bills it.
Tres tres_of(const ClusterStatus& cluster, const Node& node, std::span<const std::string> partitions);

}  // namespace berth::cli
