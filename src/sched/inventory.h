/// A site's hardware and reservations, in the form that placement reads.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/site.h"
#include "sched/amounts.h"
#include "sched/fences.h"
#include "sched/topology.h"

namespace berth {

class Inventory {
public:
    /// The site must outlive it, and must not change.
    explicit Inventory(const Site& site, std::span<const Reservation> reservations = {});

    const Site& site() const { return site_; }
    const NodeSet& all_nodes() const { return all_nodes_; }
    NodeSet no_nodes() const { return NodeSet{site_.nodes.size()}; }
    std::int64_t total_cpus() const { return total_cpus_; }
    const Topology& topology() const { return topology_; }
    const Fences& fences() const { return fences_; }

    /// A lane is a line of waiting jobs with promises of its own. Each partition has one, and then each
    /// reservation, so that its jobs use up none of their partition's.
    std::size_t lane_count() const { return site_.partitions.size() + std::ranges::size(fences_); }
    std::uint32_t lane_of(const Fence& fence) const { return site_.partitions.size() + (&fence - &*fences_.begin()); }

    /// All of a partition's nodes, and all of the licences.
    const Quantities& total_of(PartitionIndex partition) const { return totals_[std::to_underlying(partition)]; }

    /// A partition's nodes, in runs of neighbours that no request can tell apart but by name.
    std::span<const NodeRange> runs_of(PartitionIndex partition) const { return runs_[std::to_underlying(partition)]; }

    std::int64_t most_cpus_in(PartitionIndex partition) const { return most_cpus_[std::to_underlying(partition)]; }

    /// All that jobs may have of a node.
    const Amounts& capacity(NodeIndex node) const { return capacities_[std::to_underlying(node)]; }

    /// All nodes in the order that jobs get them: the lowest weight first, then by name.
    std::span<const NodeRange> by_preference() const { return by_preference_; }

    /// "m3a[000-001],m3c000".
    std::string names(std::span<const NodeIndex> nodes) const;

private:
    const Site& site_;
    NodeSet all_nodes_;
    std::int64_t total_cpus_ = 0;
    std::vector<Amounts> capacities_;
    std::vector<NodeRange> by_preference_;
    std::vector<Quantities> totals_;
    std::vector<std::vector<NodeRange>> runs_;
    std::vector<std::int64_t> most_cpus_;  // Of any one node.
    Topology topology_;
    Fences fences_;
};

}  // namespace berth
