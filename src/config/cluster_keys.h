/// The keys of slurm.conf that speak of the whole cluster.
#pragma once

#include <span>
#include <string>

#include "config/keys.h"
#include "model/site.h"

namespace berth::config {

struct ClusterDraft {
    Site site;
    Partition first_partition;  // What every partition starts from.
    bool heeds_cgroup_conf = true;
    bool has_topology = false;

    JobDefaults& job_defaults() { return site.defaults; }
};

Result<ClusterDraft> read_cluster(std::span<const Pair> pairs, Report& report);

/// Those on how the cluster is shared: accounts, priority, preemption and the network.
std::span<const Key<ClusterDraft>> policy_keys();

/// Those on how hosts find each other, and on what nodes and srun do.
std::span<const Key<ClusterDraft>> host_keys();

/// Those that set nothing in Berth.
std::span<const KeyInfo> other_cluster_keys();

}  // namespace berth::config
