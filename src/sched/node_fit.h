/// How a job fits on one node.
#pragma once

#include <compare>
#include <cstdint>
#include <expected>

#include "sched/shape.h"

namespace berth {

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }

/// A part of a job: some of its pooled GPUs, and some of its tasks.
struct Portion {
    std::int64_t gpus = 0;
    std::int64_t tasks = 0;

    auto operator<=>(const Portion&) const = default;
};

/// What a portion would take out of `free`, or what there is too little of.
std::expected<Amounts, Misfit> need_of(const Shape& shape, Portion portion, const Inventory& inventory, NodeIndex node,
                                       const Amounts& free);

/// The same for the smallest portion that the job may put on a node.
std::expected<Amounts, Misfit> least_need(const Shape& shape, const Inventory& inventory, NodeIndex node,
                                          const Amounts& free);

/// The largest portion that fits in `free`. It has no tasks if not even the smallest does.
Portion room_for(const Shape& shape, const Inventory& inventory, NodeIndex node, const Amounts& free);

}  // namespace berth
