#include "sched/node_fit.h"

#include <algorithm>

namespace berth {
namespace {

/// Takes the portion's devices into `need`. Returns how many GPUs it wants, and whether all were free.
std::pair<std::int64_t, bool> take_gres(const Shape& shape, Portion portion, const Node& node, const Amounts& free,
                                        Amounts& need) {
    std::int64_t gpus = 0;
    bool all_found = true;
    for (const GresNeed& wanted : shape.gres) {
        std::int64_t count =
            wanted.is_pooled ? portion.gpus : std::max(wanted.per_node, wanted.per_task * portion.tasks);
        if (wanted.name == "gpu") gpus += count;
        for (std::size_t kind = 0; kind < node.gres.size() && count > 0; ++kind) {
            const Gres& owned = node.gres[kind].gres;
            if (owned.name != wanted.name || (!wanted.type.empty() && owned.type != wanted.type)) continue;
            const std::int64_t taken = std::clamp<std::int64_t>(free.gres[kind] - need.gres[kind], 0, count);
            need.gres[kind] += taken;
            count -= taken;
        }
        all_found = all_found && count == 0;
    }
    return {std::min<std::int64_t>(gpus, max_count), all_found};
}

/// The CPUs that `tasks` hold, once rounded up to the site's unit of allocation.
std::int64_t cpus_held(const Shape& shape, std::int64_t tasks, std::int64_t gpus, const Node& node,
                       AllocationUnit unit) {
    const std::int64_t sharing = shape.overcommit ? 1 : tasks;
    std::int64_t cpus = shape.cpus_asked(tasks, gpus);

    const std::int64_t per_core = std::max(1U, node.cpus / (node.sockets * node.cores_per_socket));
    if (per_core > 1 && (unit != AllocationUnit::Cpu || shape.threads_per_core > 0 || shape.tasks_per_core > 0)) {
        const std::int64_t used_per_core =
            shape.threads_per_core > 0 ? std::min<std::int64_t>(shape.threads_per_core, per_core) : per_core;
        const std::int64_t for_tasks = shape.tasks_per_core > 0 ? divide_up(sharing, shape.tasks_per_core) : 0;
        cpus = std::max(divide_up(cpus, used_per_core), for_tasks) * per_core;
    }
    if (unit == AllocationUnit::Socket) {
        const std::int64_t per_socket = std::max(1U, node.cpus / node.sockets);
        cpus = divide_up(cpus, per_socket) * per_socket;
    }
    return cpus;
}

Mebibytes memory_wanted(const Shape& shape, std::int64_t cpus, std::int64_t gpus, Mebibytes all) {
    if (shape.memory_per_cpu) return *shape.memory_per_cpu * cpus;
    if (shape.memory_per_gpu) return *shape.memory_per_gpu * gpus;
    return shape.memory_per_node == Mebibytes{0} ? all : shape.memory_per_node.value_or(Mebibytes{0});
}

/// The highest count from `low` to `high` that `fits`, given that `low` does.
template <class Fits>
std::int64_t highest(std::int64_t low, std::int64_t high, Fits fits) {
    if (high <= low) return low;
    if (fits(high)) return high;
    while (high - low > 1) {
        const std::int64_t middle = low + (high - low) / 2;
        (fits(middle) ? low : high) = middle;
    }
    return low;
}

}  // namespace

std::expected<Amounts, Misfit> need_of(const Shape& shape, Portion portion, const Inventory& inventory, NodeIndex node,
                                       const Amounts& free) {
    const Site& site = inventory.site();
    const Node& hardware = site[node];
    const Amounts& capacity = inventory.capacity(node);
    if (shape.tasks_per_socket > 0 &&
        portion.tasks * shape.task_multiplier > std::int64_t{shape.tasks_per_socket} * hardware.sockets) {
        return std::unexpected{Misfit::Geometry};
    }

    Amounts need;
    const auto [gpus, has_gres] = take_gres(shape, portion, hardware, free, need);
    need.cpus = cpus_held(shape, portion.tasks, gpus, hardware, site.unit);
    if (need.cpus > free.cpus || (shape.exclusive && free.cpus < capacity.cpus)) return std::unexpected{Misfit::Cpus};

    need.memory = memory_wanted(shape, need.cpus, gpus, capacity.memory);
    if (need.memory > capacity.memory) return std::unexpected{Misfit::Memory};
    if (shape.exclusive) {
        need.cpus = capacity.cpus;
        need.memory = std::min(memory_wanted(shape, need.cpus, gpus, capacity.memory), capacity.memory);
        need.gres = capacity.gres;
    }
    if (need.memory > shape.max_memory_per_node) {
        // CPUs that it holds and did not ask for bring no more than there is room for.
        if (shape.memory_asked(portion.tasks, gpus) > shape.max_memory_per_node) return std::unexpected{Misfit::Memory};
        need.memory = shape.max_memory_per_node;
    }
    if (site.memory_policy == MemoryPolicy::Uncounted)
        need.memory = Mebibytes{0};
    else if (need.memory > free.memory)
        return std::unexpected{Misfit::Memory};

    if (!has_gres) return std::unexpected{Misfit::Gres};
    return need;
}

std::expected<Amounts, Misfit> least_need(const Shape& shape, const Inventory& inventory, NodeIndex node,
                                          const Amounts& free) {
    return need_of(shape, {shape.min_gpus_per_node(), shape.min_tasks_per_node}, inventory, node, free);
}

Portion room_for(const Shape& shape, const Inventory& inventory, NodeIndex node, const Amounts& free) {
    const auto fits = [&](Portion portion) { return need_of(shape, portion, inventory, node, free).has_value(); };
    const Portion least{shape.min_gpus_per_node(), shape.min_tasks_per_node};
    if (free.cpus <= 0 || !fits(least)) return {};

    // Tasks and pooled GPUs set the CPUs by whichever wants more, and `resolve_gres` sees that they never draw on
    // the same devices. So the most of each also fit together.
    const std::int64_t most_tasks =
        shape.overcommit ? shape.max_tasks_per_node
                         : std::min<std::int64_t>(shape.max_tasks_per_node, free.cpus / shape.cpus_per_task);
    return {
        .gpus = highest(least.gpus, shape.pooled_gpus, [&](std::int64_t gpus) { return fits({gpus, least.tasks}); }),
        .tasks = highest(least.tasks, most_tasks, [&](std::int64_t tasks) { return fits({least.gpus, tasks}); }),
    };
}

}  // namespace berth
