#include "cli/facts/cluster.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"

namespace berth::cli {
namespace {

std::string format_use(const GresUse& use, bool numbered) {
    std::string text = format_gres({&use.gres, 1});
    if (!numbered) return text;
    return fmt::format("{}(IDX:{})", text, use.numbers.empty() ? "N/A" : use.numbers.to_string());
}

std::string_view to_string(NodeUse use) {
    switch (use) {
        case NodeUse::Down: return "DOWN";
        case NodeUse::Idle: return "IDLE";
        case NodeUse::Allocated: return "ALLOCATED";
        case NodeUse::Mixed: return "MIXED";
    }
    return "?";
}

}  // namespace

bool ClusterStatus::hides(const Partition& partition) const {
    return std::ranges::find(hidden_partitions, partition.name) != hidden_partitions.end();
}

NodeUse node_use(const NodeStatus& status) {
    if (status.node.condition.down) return NodeUse::Down;
    if (status.allocated_cpus == 0) return NodeUse::Idle;
    return status.allocated_cpus < status.node.cpus ? NodeUse::Mixed : NodeUse::Allocated;
}

bool is_closed(const NodeStatus& status) { return status.node.condition.down || status.node.condition.drain; }

bool is_offline(const NodeStatus& status) { return is_closed(status) || !status.report; }

std::string node_state_with_flags(const NodeStatus& status, NodeUse use) {
    return fmt::format("{}{}{}{}{}{}", to_string(use), status.completing ? "+COMPLETING" : "",
                       status.node.condition.drain ? "+DRAIN" : "", status.maintenance ? "+MAINTENANCE" : "",
                       status.reserved ? "+RESERVED" : "", status.report ? "" : "+NOT_RESPONDING");
}

const std::string& host_address(const Node& node) { return node.address.empty() ? node.host_name() : node.address; }

std::string configured_gres(const Node& node) {
    std::vector<Gres> list;
    list.reserve(node.gres.size());
    for (const NodeGres& entry : node.gres) list.push_back(entry.gres);
    return format_gres(list);
}

std::string gres_in_use(std::span<const GresUse> uses) {
    std::vector<std::string> items;
    for (const GresUse& use : uses) items.push_back(format_use(use, !use.numbers.empty()));
    return join(items, ",");
}

std::string gres_in_use(const ClusterStatus& cluster, const NodeStatus& status) {
    std::vector<std::string> items;
    for (std::size_t i = 0; i < std::min(status.allocated_gres.size(), status.node.gres.size()); ++i)
        items.push_back(format_use(status.allocated_gres[i], status.node.gres[i].numbered));
    for (const std::string& name : cluster.gres_names) {
        const auto has_name = [&](const NodeGres& entry) { return entry.gres.name == name; };
        if (std::ranges::none_of(status.node.gres, has_name)) items.push_back(name + ":0");
    }
    return join(items, ",");
}

std::string format_load(std::uint32_t percent) { return fmt::format("{}.{:02}", percent / 100, percent % 100); }

Tres tres_of(const ClusterStatus& cluster, const Partition& partition) {
    Tres whole;
    for (const NodeIndex index : partition.nodes) count_node(whole, cluster[index].node, cluster.tracked_gres);
    whole.billing = Tariff{partition.billing_weights, cluster.priority.bills_largest}.price(whole);
    return whole;
}

std::vector<std::vector<std::string>> partitions_by_node(const ClusterStatus& cluster) {
    std::vector<std::vector<std::string>> partitions(cluster.nodes.size());
    for (const Partition& partition : cluster.partitions) {
        for (const NodeIndex node : partition.nodes) partitions.at(std::to_underlying(node)).push_back(partition.name);
    }
    return partitions;
}

Tres tres_of(const ClusterStatus& cluster, const Node& node, std::span<const std::string> partitions) {
    Tres whole;
    count_node(whole, node, cluster.tracked_gres);
    double dearest = partitions.empty() ? node.cpus : 0;
    for (const Partition& partition : cluster.partitions) {
        if (std::ranges::count(partitions, partition.name) == 0) continue;
        dearest = std::max(dearest, Tariff{partition.billing_weights, cluster.priority.bills_largest}.price(whole));
    }
    whole.billing = dearest;
    whole.nodes = 0;
    return whole;
}

}  // namespace berth::cli
