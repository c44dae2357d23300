/// A queue: a set of nodes, who may use it, and within what limits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/mebibytes.h"
#include "base/time.h"
#include "model/policy.h"

namespace berth {

enum class PartitionState : std::uint8_t {
    Up = 0,
    Down = 1,      // Takes jobs and starts none.
    Drain = 2,     // Starts jobs and takes none.
    Inactive = 3,  // Neither.
};

/// What a job gets without asking, and the most memory that it may ask for.
struct JobDefaults {
    std::optional<Mebibytes> memory_per_cpu;
    std::optional<Mebibytes> memory_per_node;
    std::optional<Mebibytes> memory_per_gpu;
    std::optional<std::uint32_t> cpus_per_gpu;
    std::optional<Mebibytes> max_memory_per_cpu;
    std::optional<Mebibytes> max_memory_per_node;

    bool operator==(const JobDefaults&) const = default;
};

struct Partition {
    std::string name;
    std::vector<NodeIndex> nodes;  // Ascending.
    PartitionState state = PartitionState::Up;
    bool is_default = false;
    bool hidden = false;
    bool exclusive = false;  // OverSubscribe=EXCLUSIVE: every job gets whole nodes.
    bool least_loaded_nodes = false;

    // An empty allow list allows all.
    std::vector<std::string> allow_groups;
    std::vector<std::string> allow_accounts;
    std::vector<std::string> deny_accounts;
    std::vector<std::string> allow_qos;
    std::vector<std::string> deny_qos;
    bool root_only = false;
    bool disable_root_jobs = false;

    Duration max_time = unlimited;
    std::optional<Duration> default_time;
    std::optional<Duration> over_time_limit;
    std::uint32_t min_nodes = 0;
    std::optional<std::uint32_t> max_nodes;
    JobDefaults defaults;

    std::uint32_t priority_tier = 1;
    std::uint32_t priority_factor = 1;

    PreemptMode preempt_mode = PreemptMode::Off;
    Duration grace_time{};

    std::string qos;      // Whose limits hold for all of its jobs.
    std::string billing;  // TRESBillingWeights, as it was written.
    Quantities billing_weights;
    bool requires_reservation = false;

    bool operator==(const Partition&) const = default;
};

}  // namespace berth
