#include "sched/topology.h"

#include <algorithm>
#include <set>

namespace berth {

Topology::Topology(const Site& site) {
    if (site.switches.empty()) return;
    const auto unlisted = static_cast<std::uint32_t>(std::ranges::count(site.switches, 0U, &Switch::level));
    leaves_.assign(unlisted + 1, NodeSet{site.nodes.size()});
    leaf_of_.assign(site.nodes.size(), unlisted);
    for (std::uint32_t leaf = 0; const Switch& each : site.switches) {
        if (each.level != 0) continue;
        for (const NodeIndex node : each.nodes) leaf_of_[std::to_underlying(node)] = std::min(leaf_of(node), leaf);
        ++leaf;
    }
    for (std::uint32_t node = 0; node < site.nodes.size(); ++node) leaves_[leaf_of_[node]].insert(NodeIndex{node});

    for (const Switch& each : site.switches) {
        std::set<std::uint32_t> leaves;
        for (const NodeIndex node : each.nodes) leaves.insert(leaf_of(node));
        branches_.push_back({each.level, {leaves.begin(), leaves.end()}});
    }
    branches_.push_back({0, {unlisted}});
    std::ranges::stable_sort(branches_, {}, &Branch::level);
}

}  // namespace berth
