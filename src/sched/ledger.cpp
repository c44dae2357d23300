#include "sched/ledger.h"

#include <algorithm>

namespace berth {
namespace {

/// Adds to `used` the lowest `count` numbers from `first` on that it lacks, and returns them.
IndexSet take_lowest(IndexSet& used, std::uint32_t first, std::int64_t count) {
    IndexSet taken;
    for (std::uint32_t number = first; count > 0; ++number) {
        if (used.contains(number)) continue;
        taken.insert(number);
        --count;
    }
    used = used | taken;
    return taken;
}

std::optional<std::size_t> kind_of(const Gres& gres, const Node& node) {
    const auto same = std::ranges::find_if(
        node.gres, [&](const NodeGres& each) { return each.gres.name == gres.name && each.gres.type == gres.type; });
    if (same == node.gres.end()) return std::nullopt;
    return same - node.gres.begin();
}

std::uint32_t first_number(const Node& node, std::size_t kind) {
    std::uint32_t first = 0;
    for (std::size_t earlier = 0; earlier < kind; ++earlier) {
        if (node.gres[earlier].gres.name == node.gres[kind].gres.name) first += node.gres[earlier].gres.count;
    }
    return first;
}

}  // namespace

NodeShare Ledger::take(const Grant& grant) {
    const Node& node = site_[grant.node];
    InUse& in_use = nodes_[std::to_underlying(grant.node)];
    NodeShare share{node.name, grant.tasks, take_lowest(in_use.cpus, 0, grant.amounts.cpus), grant.amounts.memory};
    for (std::size_t kind = 0; kind < node.gres.size(); ++kind) {
        const std::int64_t count = grant.amounts.gres[kind];
        if (count == 0) continue;
        GresUse& use = share.gres.emplace_back(node.gres[kind].gres);
        use.gres.count = count;
        if (node.gres[kind].numbered) use.numbers = take_lowest(in_use.devices[kind], first_number(node, kind), count);
    }
    return share;
}

std::optional<Grant> Ledger::take_again(const NodeShare& share) {
    const auto node = site_.find_node(share.node);
    if (!node) return std::nullopt;
    InUse& in_use = nodes_[std::to_underlying(*node)];
    in_use.cpus = in_use.cpus | share.cpus;
    Grant grant{*node, share.tasks, {share.cpus.size(), share.memory}};
    for (const GresUse& use : share.gres) {
        const auto kind = kind_of(use.gres, site_[*node]);
        if (!kind) continue;
        grant.amounts.gres[*kind] = use.gres.count;
        in_use.devices[*kind] = in_use.devices[*kind] | use.numbers;
    }
    return grant;
}

void Ledger::give_back(const NodeShare& share) {
    const auto node = site_.find_node(share.node);
    if (!node) return;
    InUse& in_use = nodes_[std::to_underlying(*node)];
    in_use.cpus = in_use.cpus - share.cpus;
    for (const GresUse& use : share.gres) {
        if (const auto kind = kind_of(use.gres, site_[*node]))
            in_use.devices[*kind] = in_use.devices[*kind] - use.numbers;
    }
}

}  // namespace berth
