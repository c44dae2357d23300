#include "shepherd/assignment.h"

#include <algorithm>

#include <fmt/core.h>

#include "api/convert.h"

namespace berth {
namespace {

Job only_job(const proto::Jobs& message) {
    std::vector<Job> jobs;
    decode_jobs(message, jobs);
    return std::move(jobs.at(0));
}

Bounds bounds_of(const Assignment& assignment) {
    const Containment& wanted = assignment.rules.containment;
    Bounds bounds;
    Mebibytes memory;
    for (const std::string& node : assignment.nodes) {
        const NodeShare& share = assignment.share_on(node);
        memory += share.memory;
        const proto::Fittings* const fittings = assignment.fittings_of(node);
        if (wanted.cores && fittings != nullptr) bounds.cpus = bounds.cpus | real_cpus(share.cpus, *fittings);
    }
    if (wanted.devices && !assignment.is_emulated) bounds.forbidden = assignment.devices().of_others();
    // A site that does not schedule memory gives its jobs none to be held to.
    if (memory == Mebibytes{} || !(wanted.memory || wanted.swap)) return bounds;
    const auto part = [&](std::uint32_t percent) { return Mebibytes{memory.count() * percent / 100}; };
    const Mebibytes swap = part(wanted.swap_percent);
    bounds.memory = std::max(wanted.memory ? part(wanted.memory_percent) : memory + swap, wanted.least_memory);
    if (wanted.swap) bounds.swap = wanted.memory ? swap : Mebibytes{};
    return bounds;
}

}  // namespace

Assignment::Assignment(const proto::Launch& launch, const Surroundings& fixed)
    : surroundings{fixed},
      job{only_job(launch.job())},
      nodes{launch.nodes().begin(), launch.nodes().end()},
      fittings{launch.fittings().begin(), launch.fittings().end()},
      rules{decoded<NodeRules>(launch.rules())},
      kill_wait{launch.kill_wait()},
      cluster{launch.cluster()},
      configuration{launch.configuration()},
      is_emulated{launch.is_emulated()},
      cgroup{fixed.hierarchy, fmt::format("{}.job{}.{}", fixed.cgroup_prefix, job.id, job.restarts), bounds_of(*this)} {
    // A site writes these for its compute jobs.
    if (job.is_transfer()) rules.prolog = rules.epilog = rules.task_prolog = rules.task_epilog = "";
}

const NodeShare& Assignment::share_on(const std::string& node) const {
    return *std::ranges::find(job.run->shares, node, &NodeShare::node);
}

const proto::Fittings* Assignment::fittings_of(const std::string& node) const {
    const auto found = std::ranges::find(fittings, node, &proto::Fittings::node);
    return found == fittings.end() ? nullptr : &*found;
}

PatternValues Assignment::pattern_values(const std::string& node) const {
    PatternValues values = berth::pattern_values(job);
    values.node = node;
    return values;
}

std::optional<MemoryKill> Assignment::memory_kill(const std::string& node, std::uint64_t earlier) const {
    if (cgroup.memory_kills() <= earlier) return std::nullopt;
    return MemoryKill{node, cgroup.memory_peak(), cgroup.memory_limit()};
}

IndexSet real_cpus(const IndexSet& cpus, const proto::Fittings& fittings) {
    IndexSet real;
    for (const std::uint32_t cpu : cpus.to_vector()) {
        if (std::cmp_less(cpu, fittings.cpus_size())) real.insert(fittings.cpus(static_cast<int>(cpu)));
    }
    return real;
}

IndexSet gpus_in(std::span<const GresUse> gres) {
    IndexSet gpus;
    for (const GresUse& use : gres) {
        if (use.gres.name == "gpu") gpus = gpus | use.numbers;
    }
    return gpus;
}

}  // namespace berth
