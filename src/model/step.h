/// A step: the tasks that one srun starts, on a part of its job's allocation.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/boxed.h"
#include "model/job_request.h"
#include "model/node.h"
#include "model/usage.h"

namespace berth {

/// How ranks are dealt to nodes. The numbers are stored.
enum class Distribution : std::uint8_t { Block = 0, Cyclic = 1, Plane = 2, Arbitrary = 3 };

struct StepRequest {
    std::string name;
    /// Counts of nodes, tasks, CPUs, memory and generic resources, named nodes, the constraint and
    /// `overcommit`. Without a count of nodes, a step has as many of its job's as it has tasks for.
    ResourceRequest resources;
    bool exact = false;    // Only the CPUs that the tasks need, not all that the job has on their nodes.
    bool overlap = false;  // It holds nothing, and so waits for nothing.
    std::optional<std::uint32_t> relative;            // The first of the job's nodes to consider.
    Distribution distribution = Distribution::Block;  // Arbitrary puts a task on each of `required_nodes` in turn.
    std::uint32_t plane_size = 1;
    bool pack = false;  // Fill each node before the next.
    std::optional<Duration> time_limit;
    std::string submit_line;
};

/// What a step has on one node.
struct StepShare {
    std::string node;
    IndexSet ranks;
    IndexSet cpus;
    Mebibytes memory;  // Zero if it named none, and so may use all of the job's.
    std::vector<GresUse> gres;
    bool is_done = false;

    bool operator==(const StepShare&) const = default;
};

struct Step {
    StepId id{};
    std::uint64_t key = 0;  // Its srun's, so that a repeated request makes no second step.
    std::string name;
    JobState state = JobState::Running;
    Time started;
    Duration time_limit = unlimited;
    std::vector<StepShare> shares;  // A place here is a SLURM_NODEID.
    std::string node_list;
    Tres held;
    std::uint32_t tasks = 0;
    std::uint32_t cpus_per_task = 1;
    Distribution distribution = Distribution::Block;
    bool overlap = false;
    std::string source_host;  // Where its srun runs.
    std::string submit_line;
    Boxed<Ending> ending;  // From its stop or the end of its first node's tasks on. Final once `state` is.

    bool operator==(const Step&) const = default;
};

}  // namespace berth
