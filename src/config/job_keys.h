/// The keys that both the whole cluster and a partition may set.
#pragma once

#include <array>
#include <string>

#include "config/values.h"
#include "model/partition.h"

namespace berth::config {

/// Sets one of two sizes that exclude each other.
Outcome set_memory(std::optional<Mebibytes>& wanted, std::optional<Mebibytes>& other, Text text);

Outcome read_job_defaults(Text text, JobDefaults& defaults);
/// "CLUSTER" stands for `clusters`.
Outcome read_preempt_mode(Text text, PreemptMode clusters, PreemptMode& mode);
Result<Duration> minutes_or_unlimited(Text text);

/// For any target that has a `job_defaults()`. As in Slurm, a size per node beats one per CPU beside it.
template <class T>
inline constexpr auto job_default_keys = std::to_array<Key<T>>({
    {"DefMemPerCPU",
     [](Text v, T& t) { return set_memory(t.job_defaults().memory_per_cpu, t.job_defaults().memory_per_node, v); }},
    {"DefMemPerNode",
     [](Text v, T& t) { return set_memory(t.job_defaults().memory_per_node, t.job_defaults().memory_per_cpu, v); }},
    {"MaxMemPerCPU",
     [](Text v, T& t) {
         return set_memory(t.job_defaults().max_memory_per_cpu, t.job_defaults().max_memory_per_node, v);
     }},
    {"MaxMemPerNode",
     [](Text v, T& t) {
         return set_memory(t.job_defaults().max_memory_per_node, t.job_defaults().max_memory_per_cpu, v);
     }},
    {"DefMemPerGPU", [](Text v, T& t) { return set(t.job_defaults().memory_per_gpu, memory_if_any(v)); }},
    {"DefCpuPerGPU", [](Text v, T& t) { return set(t.job_defaults().cpus_per_gpu, number(v, 1, 65535)); }},
    {"JobDefaults", [](Text v, T& t) { return read_job_defaults(v, t.job_defaults()); }},
});

}  // namespace berth::config
