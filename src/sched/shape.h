/// A request as placement reads it: parsed, given the defaults of one partition, and reduced to
/// arithmetic and sets of nodes. Jobs that ask for the same share one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/job_request.h"
#include "model/refusal.h"
#include "sched/inventory.h"
#include "syntax/memory.h"

namespace berth {

struct GresNeed {
    std::string name;
    std::string type;  // Empty means any.
    std::int64_t per_node = 0;
    std::int64_t per_task = 0;
    bool is_pooled = false;  // These are the GPUs of `Shape::pooled_gpus`.
};

/// Why a node could never take part in a job. A node is counted under the first that applies.
enum class Misfit : std::uint8_t { Excluded, Features, Geometry, Cpus, Memory, Disk, Gres };
inline constexpr std::size_t misfit_kinds = 7;

struct Shape {
    struct Quota {
        NodeSet nodes;
        std::uint32_t count = 0;
    };

    PartitionIndex partition{};
    /// The line that it waits in: its partition's or, after all of those, its reservation's.
    std::uint32_t lane = 0;

    std::uint32_t min_nodes = 1;
    std::uint32_t max_nodes = 1;
    bool wants_most_nodes = false;

    std::uint32_t tasks = 0;  // Zero for `min_tasks_per_node` on each node, however many those are.
    std::uint32_t min_tasks_per_node = 1;
    std::uint32_t max_tasks_per_node = 1;
    /// Under --ntasks-per-gpu, a task here stands for a GPU's whole share of the user's tasks.
    std::uint32_t task_multiplier = 1;
    std::uint32_t tasks_per_socket = 0;  // From here on, zero means that it was not asked for.
    std::uint32_t tasks_per_core = 0;
    std::uint32_t threads_per_core = 0;

    std::int64_t cpus_per_task = 1;
    std::int64_t cpus_per_gpu = 0;
    std::int64_t min_cpus_per_node = 1;

    std::optional<Mebibytes> memory_per_node;  // At most one of these three. Zero is all of each node's.
    std::optional<Mebibytes> memory_per_cpu;
    std::optional<Mebibytes> memory_per_gpu;
    Mebibytes max_memory_per_node = max_memory;

    std::vector<GresNeed> gres;    // Those with a type come first.
    std::int64_t pooled_gpus = 0;  // --gpus: so many on all nodes together, and some on each.
    std::vector<LicenceNeed> licences;

    bool exclusive = false;
    bool contiguous = false;
    bool overcommit = false;
    bool even = false;  // Deal tasks round the nodes, instead of filling each in turn.
    bool least_loaded = false;
    bool is_preference = false;  // As from --prefer: worth taking now, but not worth waiting for.

    const Fence* fence = nullptr;    // Its reservation.
    std::uint32_t max_switches = 0;  // Zero for any number.
    Quantities least;                // What a limit counts of it, wherever it is placed.

    std::shared_ptr<const NodeSet> eligible;
    std::vector<NodeIndex> required;
    std::vector<NodeSet> alternatives;  // If there are any, all nodes come from the same one.
    std::vector<Quota> quotas;

    /// On a node with so many of its tasks and GPUs, before any rounding up.
    std::int64_t cpus_asked(std::int64_t task_count, std::int64_t gpus) const {
        return std::max({(overcommit ? 1 : task_count) * cpus_per_task, gpus * cpus_per_gpu, min_cpus_per_node});
    }
    Mebibytes memory_asked(std::int64_t task_count, std::int64_t gpus) const {
        if (memory_per_cpu) return *memory_per_cpu * std::min<std::int64_t>(cpus_asked(task_count, gpus), max_count);
        return memory_per_gpu ? *memory_per_gpu * gpus : memory_per_node.value_or(Mebibytes{});
    }

    bool names_all_nodes() const { return required.size() == max_nodes; }

    std::int64_t min_gpus_per_node() const {
        return max_nodes == 1 ? pooled_gpus : std::min<std::int64_t>(pooled_gpus, 1);
    }
};

/// The partition's nodes that are not eligible, by the filter that stopped them.
using Misfits = std::array<std::vector<NodeIndex>, misfit_kinds>;

/// Which of a partition's bounds on a job's nodes its QOS lifts.
struct Waivers {
    bool min_nodes = false;
    bool max_nodes = false;

    bool operator==(const Waivers&) const = default;
};

/// Refuses counts of tasks or CPUs, or sizes of memory, that the arithmetic of placement is not safe for.
Verdict<> check_amounts(const ResourceRequest& request);

/// Refuses a request that is malformed, or names what the site does not have. One that is merely
/// too large gets a shape that `place` never finds room for. `fence`, `max_switches` and `least` are left for the
/// caller, which knows the job's reservation and limits.
Verdict<Shape> make_shape(const ResourceRequest& request, PartitionIndex partition, bool as_preferred,
                          const Inventory& inventory, Misfits* misfits = nullptr, Waivers waivers = {});

}  // namespace berth
