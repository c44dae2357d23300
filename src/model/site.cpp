#include "model/site.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/hostlist.h"

namespace berth {

std::optional<NodeIndex> Site::find_node(std::string_view node_name) const {
    const auto found = std::ranges::lower_bound(nodes, node_name, host_less, &Node::name);
    if (found == nodes.end() || found->name != node_name) return std::nullopt;
    return static_cast<NodeIndex>(found - nodes.begin());
}

std::optional<PartitionIndex> Site::find_partition(std::string_view partition_name) const {
    const auto found = std::ranges::find(partitions, partition_name, &Partition::name);
    if (found == partitions.end()) return std::nullopt;
    return static_cast<PartitionIndex>(found - partitions.begin());
}

std::optional<PartitionIndex> Site::default_partition() const {
    const auto found = std::ranges::find_if(partitions, &Partition::is_default);
    if (found == partitions.end()) return std::nullopt;
    return static_cast<PartitionIndex>(found - partitions.begin());
}

std::vector<std::string> Site::tracked_tres() const {
    std::vector<std::string> names{"cpu", "mem", "node", "billing"};
    for (const std::string& gres : tracked_gres) names.push_back("gres/" + to_lower(gres));
    for (const std::string& licence : tracked_licences) names.push_back("license/" + to_lower(licence));
    return names;
}

}  // namespace berth
