/// Choosing a job's nodes, and dealing its tasks among them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "sched/shape.h"

namespace berth {

/// What a job gets of one node.
struct Grant {
    NodeIndex node{};
    std::uint32_t tasks = 0;
    Amounts amounts;

    bool operator==(const Grant&) const = default;
};

/// In the order of nodes.
using Placement = std::vector<Grant>;

using FreeAmounts = std::function<Amounts(NodeIndex)>;

/// Goes down the nodes of `among` in order of preference until they are enough, then drops those
/// that it can do without.
///
/// Taking away what the answer does not use never changes it. That is why a job that fills a gap
/// cannot move the promise that left the gap, even when the plan is made afresh.
std::optional<Placement> place_anywhere(const Shape& shape, const Inventory& inventory, const NodeSet& among,
                                        const FreeAmounts& free);

/// The same, drawn together on the network if the site describes one.
std::optional<Placement> place(const Shape& shape, const Inventory& inventory, const NodeSet& among,
                               const FreeAmounts& free);

/// The same with no job running.
std::optional<Placement> place_on_idle(const Shape& shape, const Inventory& inventory, const NodeSet& among);

/// What a placement comes to, priced in the shape's partition.
Tres tres_of(const Placement& placement, const Shape& shape, const Site& site);
/// Adds those of a shape's licences that the site accounts for, and prices the whole.
void complete_tres(Tres& tres, const Shape& shape, const Site& site);

}  // namespace berth
