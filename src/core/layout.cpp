#include "core/layout.h"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "api/convert.h"
#include "sched/node_fit.h"

namespace berth {
namespace {

/// By arithmetic alone, since it is also shown for a job that no nodes could hold.
Demand demand_of(const ResourceRequest& request, const Shape& shape, const Inventory& inventory) {
    const Site& site = inventory.site();
    const auto capped = [](std::int64_t count) { return std::min<std::int64_t>(count, max_count); };
    const std::int64_t tasks =
        shape.tasks > 0 ? shape.tasks : capped(std::int64_t{shape.min_tasks_per_node} * shape.min_nodes);
    const std::int64_t task_cpus = capped((shape.overcommit ? shape.min_nodes : tasks) * capped(shape.cpus_per_task));

    const std::int64_t nodes = std::clamp<std::int64_t>(divide_up(task_cpus, inventory.most_cpus_in(shape.partition)),
                                                        shape.min_nodes, shape.max_nodes);

    Demand demand{.tasks = static_cast<std::uint32_t>(capped(tasks * shape.task_multiplier)),
                  .memory_per_cpu = shape.memory_per_cpu,
                  .memory_per_node = shape.memory_per_node};
    std::int64_t gpus = 0;
    for (const GresNeed& need : shape.gres) {
        const std::int64_t on_nodes =
            std::min(need.per_node, std::numeric_limits<std::int64_t>::max() / 16 / nodes) * nodes;
        const std::int64_t count = need.is_pooled ? shape.pooled_gpus : std::max(on_nodes, need.per_task * tasks);
        count_gres(demand.least, {need.name, need.type, count}, site.tracked_gres);
        if (need.name == "gpu") gpus = capped(gpus + count);
    }
    demand.least.nodes = nodes;
    demand.least.cpus =
        capped(std::max({task_cpus, nodes * capped(shape.min_cpus_per_node), gpus * shape.cpus_per_gpu}));
    demand.least.memory = shape.memory_per_cpu.value_or(Mebibytes{}) * demand.least.cpus +
                          shape.memory_per_node.value_or(Mebibytes{}) * nodes +
                          shape.memory_per_gpu.value_or(Mebibytes{}) * gpus;
    const std::int64_t together = request.tasks_per_node && !shape.overcommit ? shape.max_tasks_per_node : 1;
    demand.cpus_per_node = capped(std::max(shape.min_cpus_per_node, together * capped(shape.cpus_per_task)));
    complete_tres(demand.least, shape, site);
    return demand;
}

/// A job of whole nodes holds more than it asks for.
Quantities least_held(Tres least, const Shape& shape, const Inventory& inventory) {
    if (!shape.exclusive) return counted_of(least);
    std::optional<std::uint32_t> smallest;
    for (const NodeRange alike : inventory.runs_of(shape.partition)) {
        if (shape.eligible->meets(alike))
            smallest = std::min(smallest.value_or(max_count), inventory.site().nodes[alike.first].cpus);
    }
    least.cpus = std::max<std::uint64_t>(
        least.cpus, std::min<std::uint64_t>(max_count, std::uint64_t{least.nodes} * smallest.value_or(0)));
    return counted_of(least);
}

/// Deals the tasks so that no node passes the bounds, if the job may have that many nodes.
void spread_within(const Bounds& bounds, Shape& shape) {
    std::int64_t cpus = bounds.max_cpus_per_node;
    if (shape.memory_per_cpu > Mebibytes{0}) cpus = std::min(cpus, bounds.max_memory_per_node / *shape.memory_per_cpu);
    const std::int64_t tasks = cpus / shape.cpus_per_task;
    if (shape.overcommit || std::cmp_less(tasks, shape.min_tasks_per_node) ||
        std::cmp_greater_equal(tasks, shape.max_tasks_per_node))
        return;
    const std::int64_t nodes = divide_up(shape.tasks, tasks);
    if (std::cmp_greater(nodes, shape.max_nodes)) return;
    shape.max_tasks_per_node = tasks;
    shape.min_nodes = std::max<std::int64_t>(shape.min_nodes, nodes);
}

Verdict<Shape> bounded_shape(const ResourceRequest& request, PartitionIndex partition, bool as_preferred,
                             const Bounds& bounds, const Inventory& inventory) {
    Shape shape = BERTH_TRY(make_shape(request, partition, as_preferred, inventory, nullptr, bounds.waivers));
    shape.fence = bounds.fence;
    if (bounds.fence != nullptr) shape.lane = inventory.lane_of(*bounds.fence);
    shape.max_switches = bounds.max_switches;
    shape.max_nodes = std::clamp(bounds.max_nodes, shape.min_nodes, shape.max_nodes);
    spread_within(bounds, shape);
    shape.is_preference = as_preferred || bounds.is_preference;
    if (bounds.fence != nullptr && bounds.fence->confines()) {
        shape.eligible = std::make_shared<NodeSet>(*shape.eligible & bounds.fence->nodes);
        for (NodeSet& alternative : shape.alternatives) alternative &= bounds.fence->nodes;
    }
    return shape;
}

Shaped work_out(const ResourceRequest& request, PartitionIndex partition, const Bounds& bounds,
                const Inventory& inventory) {
    const auto fits = [&](const Shape& shape) {
        return place_on_idle(shape, inventory, inventory.all_nodes()).has_value();
    };
    Shaped shaped{bounded_shape(request, partition, false, bounds, inventory)};
    if (!shaped.shape) return shaped;
    if (!request.prefer.empty()) {
        Verdict<Shape> preferred = bounded_shape(request, partition, true, bounds, inventory);
        if (!preferred) return {std::move(preferred)};
        if (fits(*preferred)) shaped.preferred = std::move(*preferred);
    }
    shaped.fits_when_idle = fits(*shaped.shape);
    shaped.demand = demand_of(request, *shaped.shape, inventory);
    shaped.shape->least = least_held(shaped.demand.least, *shaped.shape, inventory);
    if (shaped.preferred) shaped.preferred->least = least_held(shaped.demand.least, *shaped.preferred, inventory);
    return shaped;
}

}  // namespace

std::shared_ptr<const Shaped> Layout::shape(const ResourceRequest& request, PartitionIndex partition, Bounds bounds) {
    const auto asked = std::tie(request, partition, bounds);
    if (last_shaped_ && asked == last_asked_) return last_shaped_;
    last_asked_ = asked;

    proto::ResourceRequest message;
    encode(request, message);
    std::string key = std::to_string(std::to_underlying(partition)) + ' ';
    if (bounds != Bounds{}) {
        key += fmt::format("{} {} {} {} {} {:d}{:d}{:d} ", static_cast<const void*>(bounds.fence), bounds.max_switches,
                           bounds.max_nodes, bounds.max_cpus_per_node, bounds.max_memory_per_node.count(),
                           bounds.is_preference, bounds.waivers.min_nodes, bounds.waivers.max_nodes);
    }
    message.AppendToString(&key);
    return last_shaped_ = shapes_.get(key, [&] {
        Shaped shaped = work_out(request, partition, bounds, inventory);
        if (!shaped.shape) return shaped;
        const NodeSet& eligible = *shaped.shape->eligible;
        shaped.shape->eligible = node_sets_.get(eligible.bytes(), [&] { return eligible; });
        return shaped;
    });
}

}  // namespace berth
