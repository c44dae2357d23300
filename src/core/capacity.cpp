#include "core/capacity.h"

#include <algorithm>

namespace berth {
namespace {

/// Each node is worth the most that any of its partitions would bill for all of it.
std::vector<Quantities> nodes_of(const Site& site) {
    std::vector<Tres> nodes(site.nodes.size());
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        if (!site.nodes[node].only_transfers) count_node(nodes[node], site.nodes[node], site.tracked_gres);
    }
    for (const Partition& partition : site.partitions) {
        const Tariff tariff = site.tariff_of(partition);
        for (const NodeIndex node : partition.nodes) {
            Tres& tres = nodes[std::to_underlying(node)];
            tres.billing = std::max(tres.billing, tariff.price(tres));
        }
    }
    std::vector<Quantities> all;
    std::ranges::transform(nodes, std::back_inserter(all), quantities_of);
    return all;
}

}  // namespace

void note_capacity(State& state) {
    if (!std::exchange(state.has_new_capacity, false)) return;
    const Site& site = state.site();
    NodeSet in_maintenance = state.layout->inventory.no_nodes();
    for (const Fence& fence : state.layout->inventory.fences()) {
        if (fence.has(ReservationFlag::Maintenance) && fence.reservation.is_active(state.now))
            in_maintenance |= fence.nodes;
    }

    Capacity capacity{state.now, quantities_of({.licences = site.licences})};
    for (std::uint32_t place = 0; const Quantities& node : nodes_of(site)) {
        const NodeIndex index{place++};
        add(capacity.all, node);
        if (in_maintenance.contains(index))
            add(capacity.planned_down, node);
        else if (state.condition(index).down || state.condition(index).drain)
            add(capacity.down, node);
    }
    const auto amounts = [](const Capacity& each) { return std::tie(each.all, each.down, each.planned_down); };
    if (!state.capacity || amounts(*state.capacity) != amounts(capacity))
        state.effects.changes.capacity = state.capacity = std::move(capacity);
}

}  // namespace berth
