#include "core/layout.h"

#include <algorithm>
#include <limits>

#include "api/convert.h"
#include "sched/node_fit.h"

namespace berth {
namespace {

/// By arithmetic alone, since it is also shown for a job that no nodes could hold.
Demand demand_of(const ResourceRequest& request, const Shape& shape, const Site& site) {
    const auto capped = [](std::int64_t count) { return std::min<std::int64_t>(count, max_count); };
    const std::int64_t tasks =
        shape.tasks > 0 ? shape.tasks : capped(std::int64_t{shape.min_tasks_per_node} * shape.min_nodes);
    const std::int64_t task_cpus = capped((shape.overcommit ? shape.min_nodes : tasks) * capped(shape.cpus_per_task));

    std::int64_t largest = 1;
    for (const NodeIndex node : site[shape.partition].nodes) largest = std::max<std::int64_t>(largest, site[node].cpus);
    const std::int64_t nodes =
        std::clamp<std::int64_t>(divide_up(task_cpus, largest), shape.min_nodes, shape.max_nodes);

    Demand demand{.tasks = static_cast<std::uint32_t>(capped(tasks * shape.task_multiplier)),
                  .memory_per_cpu = shape.memory_per_cpu,
                  .memory_per_node = shape.memory_per_node};
    std::int64_t gpus = 0;
    for (const GresNeed& need : shape.gres) {
        const std::int64_t on_nodes =
            std::min(need.per_node, std::numeric_limits<std::int64_t>::max() / 16 / nodes) * nodes;
        const std::int64_t count = need.is_pooled ? shape.pooled_gpus : std::max(on_nodes, need.per_task * tasks);
        count_gres(demand.least, site, {need.name, need.type, count});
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
    return demand;
}

Shaped work_out(const ResourceRequest& request, PartitionIndex partition, const Inventory& inventory) {
    const auto fits = [&](const Shape& shape) {
        return place_on_idle(shape, inventory, inventory.all_nodes()).has_value();
    };
    Shaped shaped{make_shape(request, partition, false, inventory)};
    if (!shaped.shape) return shaped;
    if (!request.prefer.empty()) {
        Verdict<Shape> preferred = make_shape(request, partition, true, inventory);
        if (!preferred) return {std::move(preferred)};
        if (fits(*preferred)) shaped.preferred = std::move(*preferred);
    }
    shaped.fits_when_idle = fits(*shaped.shape);
    shaped.demand = demand_of(request, *shaped.shape, inventory.site());
    return shaped;
}

}  // namespace

std::shared_ptr<const Shaped> Layout::shape(const ResourceRequest& request, PartitionIndex partition) {
    proto::ResourceRequest message;
    encode(request, message);
    std::string key = std::to_string(std::to_underlying(partition)) + ' ';
    message.AppendToString(&key);
    return shapes.get(std::move(key), [&] { return work_out(request, partition, inventory); });
}

void count_gres(Tres& tres, const Site& site, const Gres& gres) {
    for (const std::string_view tracked : site.tracked_gres) {
        const std::size_t colon = tracked.find(':');
        const std::string_view type = colon == std::string_view::npos ? "" : tracked.substr(colon + 1);
        if (tracked.substr(0, colon) != gres.name || (!type.empty() && type != gres.type)) continue;
        const auto same = std::ranges::find_if(
            tres.gres, [&](const Gres& each) { return each.name == gres.name && each.type == type; });
        if (same == tres.gres.end())
            tres.gres.emplace_back(gres.name, std::string{type}, gres.count);
        else
            same->count += gres.count;
    }
}

}  // namespace berth
