#include "sched/priority.h"

#include <algorithm>
#include <limits>

namespace berth {
namespace {

/// Where Slurm's first-come priorities count down from.
constexpr double top_priority = 0xffff0000;

double size_factor(const Tres& least, const Inventory& inventory) {
    const Site& site = inventory.site();
    const double of_nodes = least.nodes / static_cast<double>(site.nodes.size());
    const double of_cpus = least.cpus / static_cast<double>(inventory.total_cpus());
    const double size = std::min(1.0, (of_nodes + of_cpus) / 2);
    return site.priority.favour_small ? 1 - size : size;
}

double partition_factor(const Partition& partition, const Site& site) {
    const auto highest = std::ranges::max_element(site.partitions, {}, &Partition::priority_factor);
    return partition.priority_factor / std::max<double>(1, highest->priority_factor);
}

}  // namespace

Standing standing_of(const Job& job, PartitionIndex partition, const Inventory& inventory) {
    const Site& site = inventory.site();
    const PriorityPolicy& policy = site.priority;
    Standing standing{.tier =
                          static_cast<std::uint16_t>(std::min<std::uint32_t>(site[partition].priority_tier, 0xffff))};
    if (job.priority_is_fixed) {
        standing.score = job.priority;
    } else if (!policy.multifactor) {
        standing.score = top_priority - std::to_underlying(job.submission()) - job.request().nice;
    } else {
        standing.score = policy.size_weight * size_factor(job.spec->demand.least, inventory) +
                         policy.partition_weight * partition_factor(site[partition], site) - job.request().nice;
        standing.ages = ageing_rate(policy) > 0;
    }
    return standing;
}

double ageing_rate(const PriorityPolicy& policy) {
    if (!policy.multifactor || policy.max_age <= 0s) return 0;
    return policy.age_weight / static_cast<double>(policy.max_age.count());
}

std::uint32_t priority_of(const Standing& standing, Duration age, const PriorityPolicy& policy) {
    const double seconds = standing.ages ? static_cast<double>(std::clamp(age, 0s, policy.max_age).count()) : 0;
    constexpr double most = std::numeric_limits<std::uint32_t>::max() - 2;
    return static_cast<std::uint32_t>(std::clamp(standing.score + ageing_rate(policy) * seconds, 1.0, most));
}

}  // namespace berth
