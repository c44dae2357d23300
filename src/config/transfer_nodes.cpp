#include "config/transfer_nodes.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "syntax/hostlist.h"

namespace berth::config {
namespace {

/// Keeps the nodes in order, and each list of them true.
void insert_node(Node node, Site& site) {
    const auto place = std::ranges::lower_bound(site.nodes, node.name, host_less, &Node::name);
    const auto index = static_cast<NodeIndex>(place - site.nodes.begin());
    site.nodes.insert(place, std::move(node));
    const auto make_room = [&](std::vector<NodeIndex>& list) {
        for (NodeIndex& each : list) each = each < index ? each : NodeIndex{std::to_underlying(each) + 1};
    };
    for (Partition& partition : site.partitions) make_room(partition.nodes);
    for (Switch& each : site.switches) make_room(each.nodes);
}

/// Agents know their nodes by the host's name, and expect all of a host's to be real or none.
Result<> check_unclaimed(const std::string& name, const Site& site) {
    const auto other = std::ranges::find(site.nodes, name, &Node::hostname);
    if (other == site.nodes.end()) return {};
    return fail(fmt::format("{} is the host of the node {}; name that", name, other->name));
}

}  // namespace

Result<> add_transfer_nodes(const TransferNodes& wanted, Site& site) {
    if (site.find_partition(wanted.partition)) {
        return fail(fmt::format("slurm.conf has a partition called {}", wanted.partition),
                    "give Berth's own another name, with TransferPartition");
    }
    const std::uint32_t slots = wanted.transfers_per_node;
    for (const std::string& name : wanted.names) {
        if (site.find_node(name)) continue;
        BERTH_TRY(check_unclaimed(name, site));
        insert_node({.name = name,
                     .cpus = slots,
                     .sockets = slots,
                     .memory = memory_per_transfer * slots,
                     .only_transfers = true},
                    site);
    }

    std::set<NodeIndex> members;
    for (const std::string& name : wanted.names) members.insert(*site.find_node(name));
    Mebibytes memory = memory_per_transfer;
    for (const NodeIndex index : members) {
        Node& node = site.nodes[std::to_underlying(index)];
        const auto is_slot = [](const NodeGres& each) { return each.gres.name == transfer_slot; };
        if (node.gres.size() == max_gres_kinds || std::ranges::any_of(node.gres, is_slot))
            return fail(fmt::format("{} has no room for a generic resource called {}", node.name, transfer_slot));
        node.gres.push_back({{std::string{transfer_slot}, "", slots}});
        memory =
            std::min(memory, Mebibytes{std::max<std::int64_t>(1, (node.memory - node.system_memory).count() / slots)});
    }
    if (std::ranges::count(site.gres_types, transfer_slot) == 0) site.gres_types.emplace_back(transfer_slot);
    site.transfer_partition = wanted.partition;
    site.partitions.push_back({.name = wanted.partition,
                               .nodes = {members.begin(), members.end()},
                               .hidden = true,
                               .least_loaded_nodes = true,
                               .defaults = {.memory_per_node = memory, .max_memory_per_node = memory},
                               .billing = "CPU=0",
                               .billing_weights = {{"cpu", 0}}});
    return {};
}

}  // namespace berth::config
