/// What a shepherd has been told of its job. It does not change while the job runs.
#pragma once

#include <string>
#include <vector>

#include "contain/job_cgroup.h"
#include "model/job.h"
#include "model/rules.h"
#include "proto/agent.pb.h"
#include "shepherd/devices.h"
#include "syntax/file_pattern.h"

namespace berth {

/// What is the same for all of a shepherd's jobs.
struct Surroundings {
    std::string state_dir;
    std::string real_host;
    std::string commands;  // The folder that holds sbatch and the rest.
    std::string script;    // Where a job's script is put.
    Hierarchy hierarchy;
    bool is_in_allocation = false;
    std::string cgroup_prefix;  // Tells this cluster's cgroups from those of others on the host.
};

struct Assignment {
    Assignment(const proto::Launch& launch, const Surroundings& fixed);

    const NodeShare& share_on(const std::string& node) const;
    /// Null for an emulated node.
    const proto::Fittings* fittings_of(const std::string& node) const;
    HostDevices devices() const { return {fittings, job.run->shares}; }
    PatternValues pattern_values(const std::string& node) const;
    /// Set if the kernel has killed any of the job's processes for want of memory, since it had killed `earlier`.
    std::optional<MemoryKill> memory_kill(const std::string& node, std::uint64_t earlier = 0) const;

    const Surroundings& surroundings;
    Job job;
    std::vector<std::string> nodes;  // Those of the job's that are on this host.
    std::vector<proto::Fittings> fittings;
    NodeRules rules;
    Duration kill_wait;
    std::string cluster;
    std::string configuration;
    bool is_emulated;
    JobCgroup cgroup;
};

/// The kernel's numbers for the CPUs that the controller knows by these.
IndexSet real_cpus(const IndexSet& cpus, const proto::Fittings& fittings);

IndexSet gpus_in(std::span<const GresUse> gres);

}  // namespace berth
