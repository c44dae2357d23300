/// A site's hardware, in the form that placement reads.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/site.h"
#include "sched/amounts.h"
#include "sched/node_set.h"

namespace berth {

class Inventory {
public:
    /// The site must outlive it, and must not change.
    explicit Inventory(const Site& site);

    const Site& site() const { return site_; }
    const NodeSet& all_nodes() const { return all_nodes_; }
    NodeSet no_nodes() const { return NodeSet{site_.nodes.size()}; }
    std::int64_t total_cpus() const { return total_cpus_; }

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
};

}  // namespace berth
