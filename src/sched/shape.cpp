#include "sched/shape.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "base/text.h"
#include "sched/named_resources.h"
#include "sched/node_fit.h"

namespace berth {
namespace {

/// The counts of a request while they are being worked out from one another.
struct Counts {
    std::optional<std::int64_t> min_nodes;
    std::optional<std::int64_t> max_nodes;
    std::optional<std::int64_t> tasks;
    std::optional<std::int64_t> tasks_per_node;
};

/// Where a count of GPUs for the whole job meets one for each node, task or GPU, it settles how
/// many of those there are.
Verdict<> apply_gpu_counts(const ResourceRequest& request, Shape& shape, Counts& counts) {
    const auto gpu = std::ranges::find_if(shape.gres, [&](const GresNeed& need) {
        return need.name == "gpu" && (need.is_pooled || shape.pooled_gpus == 0);
    });
    const auto settle = [&](std::optional<std::int64_t>& count, std::int64_t each, std::string_view what) -> Verdict<> {
        const std::int64_t total = std::exchange(shape.pooled_gpus, 0);
        gpu->is_pooled = false;
        if (total % each != 0 || total / each > max_count || count.value_or(total / each) != total / each) {
            return refuse(Denial::InvalidGres, fmt::format("{} at {} for each {} does not give the count of {}s",
                                                           counted(total, "GPU"), each, what, what));
        }
        count = total / each;
        return {};
    };

    if (const std::int64_t share = request.tasks_per_gpu.value_or(0); share > 0) {
        if (gpu != shape.gres.end() && gpu->per_node > 0 && shape.pooled_gpus == 0) {
            counts.tasks_per_node = std::min<std::int64_t>(gpu->per_node, max_count) * share;
            return {};
        }
        if (counts.tasks.value_or(0) % share != 0 || (!counts.tasks && shape.pooled_gpus == 0)) {
            return refuse(Denial::InvalidGres,
                          "--ntasks-per-gpu needs a count of GPUs, or an --ntasks that it divides");
        }
        if (counts.tasks) *counts.tasks /= share;
        shape.task_multiplier = share;
        shape.cpus_per_task *= share;
        (gpu == shape.gres.end() ? shape.gres.emplace_back("gpu") : *gpu).per_task = 1;
    }
    if (shape.pooled_gpus == 0) return {};
    if (gpu->per_task > 0) return settle(counts.tasks, gpu->per_task, "task");
    if (gpu->per_node > 0) {
        BERTH_TRY(settle(counts.min_nodes, gpu->per_node, "node"));
        counts.max_nodes = counts.min_nodes;
    }
    return {};
}

Verdict<> apply_node_counts(const ResourceRequest& request, const Partition& partition, Waivers waivers, Counts counts,
                            Shape& shape) {
    const auto named = static_cast<std::int64_t>(shape.required.size());
    const auto in_quotas = std::transform_reduce(shape.quotas.begin(), shape.quotas.end(), std::int64_t{0}, std::plus{},
                                                 [](const Shape::Quota& quota) { return quota.count; });
    std::int64_t least =
        std::max({counts.min_nodes.value_or(1), named, counts.max_nodes ? 1 : in_quotas, std::int64_t{1}});
    std::int64_t most = counts.max_nodes.value_or(counts.tasks || shape.pooled_gpus > 0 ? max_count : least);
    std::int64_t most_per_node = counts.tasks_per_node.value_or(counts.tasks.value_or(1));
    if (named > std::min(most, counts.tasks.value_or(most))) {
        return refuse(Denial::InvalidNodeCount,
                      fmt::format("--nodelist names {}, more than the job has nodes or tasks", counted(named, "node")));
    }

    if (counts.tasks) {
        const std::int64_t needed = divide_up(*counts.tasks, most_per_node);
        if (needed > most) {
            return refuse(Denial::TooManyCpus, fmt::format("{} at {} to a node need {}", counted(*counts.tasks, "task"),
                                                           most_per_node, counted(needed, "node")));
        }
        least = std::clamp(least, needed, *counts.tasks);
        most = counts.tasks_per_node && !counts.max_nodes ? least : std::min(most, *counts.tasks);
        most_per_node = std::min(most_per_node, *counts.tasks - least + 1);
    }
    if (shape.pooled_gpus > 0) {
        if (least > shape.pooled_gpus) {
            return refuse(Denial::InvalidGres, fmt::format("each of the job's {} nodes needs one of its {}", least,
                                                           counted(shape.pooled_gpus, "GPU")));
        }
        most = std::min(most, shape.pooled_gpus);
    }
    if (!counts.min_nodes && !waivers.min_nodes)
        least = std::max(least, std::min<std::int64_t>(most, partition.min_nodes));
    if (!waivers.max_nodes) most = std::clamp<std::int64_t>(partition.max_nodes.value_or(max_count), least, most);

    shape.min_nodes = std::min<std::int64_t>(least, max_count);
    shape.max_nodes = std::min<std::int64_t>(most, max_count);
    shape.wants_most_nodes = request.spread || (counts.max_nodes && !request.use_min_nodes);
    shape.tasks = counts.tasks.value_or(0);
    shape.max_tasks_per_node = std::min<std::int64_t>(most_per_node, max_count);
    shape.min_tasks_per_node =
        counts.tasks ? std::max<std::int64_t>(1, *counts.tasks - (most - 1) * most_per_node) : shape.max_tasks_per_node;
    return {};
}

void apply_default_memory(const Site& site, const JobDefaults& own, bool has_gpus, Shape& shape) {
    const JobDefaults& nearer = own.memory_per_cpu || own.memory_per_node ? own : site.defaults;
    if (has_gpus) shape.memory_per_gpu = own.memory_per_gpu ? own.memory_per_gpu : site.defaults.memory_per_gpu;
    if (shape.memory_per_gpu) return;
    shape.memory_per_cpu = nearer.memory_per_cpu;
    if (!shape.memory_per_cpu) shape.memory_per_node = nearer.memory_per_node;
    if (!shape.memory_per_cpu && !shape.memory_per_node && site.memory_policy == MemoryPolicy::WholeNode) {
        shape.memory_per_node = Mebibytes{0};
    }
}

/// What the fullest of the job's nodes must give it, however widely it is spread.
Mebibytes least_memory_on_a_node(const Shape& shape) {
    const std::int64_t tasks = std::max<std::int64_t>(
        shape.min_tasks_per_node, divide_up(std::int64_t{shape.tasks}, std::int64_t{shape.max_nodes}));
    std::int64_t gpus = divide_up(shape.pooled_gpus, std::int64_t{shape.max_nodes});
    for (const GresNeed& need : shape.gres) {
        if (need.name == "gpu") gpus += std::max(need.per_node, need.per_task * tasks);
    }
    return shape.memory_asked(tasks, std::min<std::int64_t>(gpus, max_count));
}

/// As in Slurm, a job that wants more memory than its CPUs may have is given more CPUs.
Verdict<> apply_memory_limits(const JobDefaults& limits, Shape& shape) {
    const Mebibytes none{0};
    if (const Mebibytes most = limits.max_memory_per_cpu.value_or(none); most > none) {
        if (shape.memory_per_cpu > most) {
            const std::int64_t times = divide_up(shape.memory_per_cpu->count(), most.count());
            shape.cpus_per_task =
                std::min<std::int64_t>(max_count, shape.cpus_per_task * std::min<std::int64_t>(times, max_count));
            shape.memory_per_cpu = Mebibytes{divide_up(shape.memory_per_cpu->count(), times)};
        }
        const std::int64_t cpus = divide_up(shape.memory_per_node.value_or(none).count(), most.count());
        shape.min_cpus_per_node = std::max(shape.min_cpus_per_node, cpus);
        const std::int64_t for_a_gpu = divide_up(shape.memory_per_gpu.value_or(none).count(), most.count());
        shape.cpus_per_gpu = std::max(shape.cpus_per_gpu, std::min<std::int64_t>(for_a_gpu, max_count));
        if (shape.memory_per_node == none) shape.exclusive = true;
    }
    if (const Mebibytes most = limits.max_memory_per_node.value_or(none); most > none) {
        if (shape.memory_per_node == none) shape.memory_per_node = most;
        shape.max_memory_per_node = most;
        if (least_memory_on_a_node(shape) > most) {
            return refuse(Denial::InvalidMemory,
                          fmt::format("a job may have {} of a node at most (MaxMemPerNode)", format_memory(most)));
        }
    }
    return {};
}

Verdict<> apply_defaults(const ResourceRequest& request, const Site& site, Shape& shape) {
    const JobDefaults& own = site[shape.partition].defaults;
    const bool has_gpus = std::ranges::any_of(shape.gres, [](const GresNeed& need) { return need.name == "gpu"; });
    if (has_gpus) {
        const auto by_default = own.cpus_per_gpu ? own.cpus_per_gpu : site.defaults.cpus_per_gpu;
        shape.cpus_per_gpu = request.cpus_per_gpu.value_or(request.cpus_per_task ? 0 : by_default.value_or(0));
    }

    if (request.memory_per_node)
        shape.memory_per_node = request.memory_per_node;
    else if (request.memory_per_cpu)
        shape.memory_per_cpu = request.memory_per_cpu;
    else if (request.memory_per_gpu && has_gpus)
        shape.memory_per_gpu = request.memory_per_gpu;
    else
        apply_default_memory(site, own, has_gpus, shape);
    for (auto* each : {&shape.memory_per_cpu, &shape.memory_per_gpu}) {
        if (*each == Mebibytes{0}) shape.memory_per_node = std::exchange(*each, std::nullopt);
    }
    return apply_memory_limits(own.max_memory_per_cpu || own.max_memory_per_node ? own : site.defaults, shape);
}

std::optional<Misfit> misfit_of(const ResourceRequest& request, const Shape& shape, const FeatureTest& features,
                                const Inventory& inventory, NodeIndex index) {
    const Node& node = inventory.site()[index];
    if (!features.passes(node.features)) return Misfit::Features;
    if (request.sockets_per_node > node.sockets || request.cores_per_socket > node.cores_per_socket ||
        request.threads_per_core > node.threads_per_core) {
        return Misfit::Geometry;
    }
    const auto need = least_need(shape, inventory, index, inventory.capacity(index));
    if (!need && need.error() != Misfit::Gres) return need.error();
    if (request.tmp_disk > node.tmp_disk) return Misfit::Disk;
    return need ? std::nullopt : std::optional{need.error()};
}

NodeSet nodes_passing(const FeatureTest& test, PartitionIndex partition, const Inventory& inventory) {
    NodeSet passing = inventory.no_nodes();
    for (const NodeRange alike : inventory.runs_of(partition)) {
        if (test.passes(inventory.site().nodes[alike.first].features)) passing.insert(alike);
    }
    return passing;
}

NodeSet eligible_nodes(const ResourceRequest& request, const Shape& shape, const FeatureTest& features,
                       std::span<const NodeIndex> excluded, const Inventory& inventory, Misfits* misfits) {
    const bool names_all = shape.names_all_nodes();
    NodeSet eligible = inventory.no_nodes();
    for (const NodeRange alike : inventory.runs_of(shape.partition)) {
        const std::optional<Misfit> misfit = misfit_of(request, shape, features, inventory, NodeIndex{alike.first});
        if (!misfit) eligible.insert(alike);
        for (std::uint32_t place = alike.first; misfits != nullptr && place < alike.last; ++place) {
            const NodeIndex node{place};
            const auto own = std::ranges::binary_search(excluded, node) ? Misfit::Excluded : misfit;
            if (own && (!names_all || std::ranges::binary_search(shape.required, node)))
                (*misfits)[std::to_underlying(*own)].push_back(node);
        }
    }
    for (const NodeIndex node : excluded) eligible.set(node, false);
    if (!names_all) return eligible;
    NodeSet named = inventory.no_nodes();
    for (const NodeIndex node : shape.required) named.insert(node);
    return named &= eligible;
}

}  // namespace

Verdict<> check_amounts(const ResourceRequest& request) {
    for (const auto& count : {request.tasks, request.tasks_per_node, request.tasks_per_socket, request.tasks_per_core,
                              request.tasks_per_gpu, request.cpus_per_task, request.cpus_per_gpu}) {
        if (count && (*count == 0 || *count > max_count)) {
            return refuse(Denial::InvalidTaskCount, fmt::format("a count of tasks or CPUs is from 1 to {}", max_count));
        }
    }
    for (const auto& size : {request.memory_per_node, request.memory_per_cpu, request.memory_per_gpu}) {
        if (size && (*size < Mebibytes{0} || *size > max_memory)) {
            return refuse(Denial::InvalidMemory, fmt::format("memory is from 0 to {}", format_memory(max_memory)));
        }
    }
    return {};
}

Verdict<Shape> make_shape(const ResourceRequest& request, PartitionIndex partition_index, bool as_preferred,
                          const Inventory& inventory, Misfits* misfits, Waivers waivers) {
    BERTH_TRY(check_amounts(request));
    if (request.min_nodes == 0U || request.min_nodes.value_or(1) > request.max_nodes.value_or(max_count) ||
        request.max_nodes > max_count)
        return refuse(Denial::InvalidNodeCount, fmt::format("a range of nodes ascends, within 1 to {}", max_count));
    const Site& site = inventory.site();
    const Partition& partition = site[partition_index];
    Shape shape{
        .partition = partition_index,
        .lane = std::to_underlying(partition_index),
        .tasks_per_socket = request.tasks_per_socket.value_or(0),
        .tasks_per_core = request.tasks_per_core.value_or(0),
        .threads_per_core = request.threads_per_core.value_or(0),
        .cpus_per_task = request.cpus_per_task.value_or(1),
        .min_cpus_per_node = request.min_cpus_per_node.value_or(1),
        .licences = BERTH_TRY(resolve_licences(request.licences, site)),
        .exclusive = request.exclusive || partition.exclusive || site.unit == AllocationUnit::Node,
        .contiguous = request.contiguous,
        .overcommit = request.overcommit,
        .even = request.spread || request.overcommit,
        .least_loaded = site.least_loaded_nodes || partition.least_loaded_nodes,
        .is_preference = as_preferred,
        .required = BERTH_TRY(resolve_nodes(request.required_nodes, site)),
    };
    const std::vector<NodeIndex> excluded = BERTH_TRY(resolve_nodes(request.excluded_nodes, site));
    if (const auto both = std::ranges::find_first_of(shape.required, excluded); both != shape.required.end()) {
        return refuse(Denial::InvalidNodeName, fmt::format("{} is in both --nodelist and --exclude", site[*both].name));
    }
    const Constraint constraint =
        BERTH_TRY(resolve_constraint(as_preferred ? request.prefer : request.constraint, site));
    for (const Constraint::Quota& quota : constraint.quotas) {
        shape.quotas.emplace_back(nodes_passing(quota.test, partition_index, inventory), quota.nodes);
    }
    if (shape.contiguous && !shape.quotas.empty()) {
        return refuse(Denial::NotSupported, "--contiguous cannot be combined with counts in a constraint");
    }

    Counts counts{request.min_nodes, request.max_nodes, request.tasks, request.tasks_per_node};
    BERTH_TRY(resolve_gres(request, site, shape));
    BERTH_TRY(apply_gpu_counts(request, shape, counts));
    BERTH_TRY(apply_node_counts(request, partition, waivers, counts, shape));
    BERTH_TRY(apply_defaults(request, site, shape));

    shape.eligible =
        std::make_shared<NodeSet>(eligible_nodes(request, shape, constraint.each, excluded, inventory, misfits));
    for (const FeatureTest& alternative : constraint.alternatives)
        shape.alternatives.push_back(nodes_passing(alternative, partition_index, inventory) & *shape.eligible);
    return shape;
}

}  // namespace berth
