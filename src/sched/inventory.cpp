#include "sched/inventory.h"

#include <algorithm>

#include "syntax/hostlist.h"

namespace berth {
namespace {

bool are_alike(const Node& one, const Node& other) {
    const auto hardware = [](const Node& node) {
        return std::tie(node.cpus, node.sockets, node.cores_per_socket, node.threads_per_core, node.memory,
                        node.system_memory, node.tmp_disk, node.features);
    };
    return hardware(one) == hardware(other) &&
           std::ranges::equal(one.gres, other.gres, {}, &NodeGres::gres, &NodeGres::gres);
}

std::vector<NodeRange> runs_in(const Partition& partition, const Site& site) {
    std::vector<NodeRange> runs;
    for (const NodeIndex node : partition.nodes) {
        const std::uint32_t place = std::to_underlying(node);
        if (runs.empty() || runs.back().last != place || !are_alike(site.nodes[place - 1], site[node]))
            runs.push_back({place, place});
        ++runs.back().last;
    }
    return runs;
}

}  // namespace

Inventory::Inventory(const Site& site, std::span<const Reservation> reservations)
    : site_{site}, all_nodes_{site.nodes.size()}, topology_{site}, fences_{reservations, site} {
    for (std::uint32_t index = 0; index < site.nodes.size(); ++index) {
        const Node& node = site.nodes[index];
        all_nodes_.insert(NodeIndex{index});
        total_cpus_ += node.cpus;

        Amounts& capacity = capacities_.emplace_back(node.cpus, node.memory - node.system_memory);
        for (std::size_t kind = 0; kind < node.gres.size(); ++kind) capacity.gres.at(kind) = node.gres[kind].gres.count;

        if (index == 0 || site.nodes[index - 1].weight != node.weight) by_preference_.push_back({index, index});
        ++by_preference_.back().last;
    }
    std::ranges::stable_sort(by_preference_, {}, [&](NodeRange range) { return site.nodes[range.first].weight; });

    for (const Partition& partition : site.partitions) {
        Tres total{.licences = site.licences};
        std::int64_t& most_cpus = most_cpus_.emplace_back(1);
        for (const NodeIndex node : partition.nodes) {
            count_node(total, site[node], site.tracked_gres);
            most_cpus = std::max(most_cpus, capacity(node).cpus);
        }
        totals_.push_back(quantities_of(total));
        runs_.push_back(runs_in(partition, site));
    }
}

std::string Inventory::names(std::span<const NodeIndex> nodes) const {
    std::vector<std::string> list;
    list.reserve(nodes.size());
    for (const NodeIndex node : nodes) list.push_back(site_[node].name);
    return fold_hostlist(list);
}

}  // namespace berth
