/// The tree of switches, in the form that placement reads.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/site.h"
#include "sched/node_set.h"

namespace berth {

/// A node counts under the first leaf that lists it. Those that none lists make a leaf of their own,
/// which joins no other.
class Topology {
public:
    struct Branch {
        std::uint32_t level = 0;
        std::vector<std::uint32_t> leaves;
    };

    explicit Topology(const Site& site);

    bool empty() const { return leaves_.empty(); }
    std::size_t leaf_count() const { return leaves_.size(); }
    std::uint32_t leaf_of(NodeIndex node) const { return leaf_of_[std::to_underlying(node)]; }
    const NodeSet& nodes_of(std::uint32_t leaf) const { return leaves_[leaf]; }

    /// Every switch, the leaves too, from the lowest level up.
    std::span<const Branch> branches() const { return branches_; }

private:
    std::vector<NodeSet> leaves_;
    std::vector<std::uint32_t> leaf_of_;
    std::vector<Branch> branches_;
};

}  // namespace berth
