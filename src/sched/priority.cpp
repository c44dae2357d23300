#include "sched/priority.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace berth {
namespace {

/// Where Slurm's first-come priorities count down from.
constexpr double top_priority = 0xffff0000;

double size_factor(const Job& job, const Inventory& inventory) {
    const Site& site = inventory.site();
    const Tres& least = job.spec->demand.least;
    const double of_nodes = least.nodes / static_cast<double>(site.nodes.size());
    const double of_cpus = least.cpus / static_cast<double>(inventory.total_cpus());
    const auto minutes = static_cast<double>(std::max<std::int64_t>(1, job.time_limit / 1min));
    const double size =
        std::min(1.0, site.priority.size_is_relative_to_time ? of_cpus / minutes : (of_nodes + of_cpus) / 2);
    return site.priority.favour_small ? 1 - size : size;
}

double partition_factor(const Partition& partition, const Site& site) {
    if (site.priority.raw_partition_factor) return partition.priority_factor;
    const auto highest = std::ranges::max_element(site.partitions, {}, &Partition::priority_factor);
    return partition.priority_factor / std::max<double>(1, highest->priority_factor);
}

/// The logarithm of its likely CPU time. The limit has a say, since that is what backfill must find room for.
double bulk_of(const Job& job) {
    const auto logarithm = [](Duration time) { return std::log(static_cast<double>(std::max(1s, time).count())); };
    const Duration likely = job.likely_run == 0s ? job.time_limit : std::min(job.likely_run, job.time_limit);
    return std::log(std::max(1U, job.spec->demand.least.cpus)) +
           (2 * logarithm(likely) + logarithm(job.time_limit)) / 3;
}

/// Beside multifactor priority. An overdue job has all of it, and so is passed only as it would have been anyway.
double quickness_points(const Job& job, const Site& site, Time now) {
    constexpr double greatest_bulk = 32;
    const PriorityPolicy& policy = site.priority;
    const double largest = std::max({policy.age_weight, policy.association_weight, policy.fair_share_weight,
                                     policy.size_weight, policy.partition_weight, policy.qos_weight, 2000U});
    const double weight = site.quickness_weight > 0 ? site.quickness_weight : largest / 2;
    return overdue_at(job) <= now ? weight : weight * std::max(0.0, 1 - bulk_of(job) / greatest_bulk);
}

/// In place of first come, first served, in minutes. A job counts as a day later for each unit of its bulk.
/// Overdue jobs go before all those, by when they came and half of their patience.
double responsive_score(const Job& job, Time now) {
    using Minutes = std::chrono::duration<double, std::chrono::minutes::period>;
    const Minutes came = job.eligible.value_or(now).time_since_epoch();
    if (overdue_at(job) <= now) return top_priority - (came + Minutes{job.patience} / 2).count();
    return top_priority / 2 - (came + bulk_of(job) * Minutes{24h}).count();
}

}  // namespace

Time overdue_at(const Job& job) {
    return job.eligible ? *job.eligible + job.patience + std::max(0, job.request().nice) * 1min : Time::max();
}

PriorityFactors factors_of(const Job& job, PartitionIndex partition, const Payer& payer, const Inventory& inventory,
                           Time now) {
    const Site& site = inventory.site();
    PriorityFactors factors{.association = payer.association_factor,
                            .fair_share = payer.fair_share,
                            .size = size_factor(job, inventory),
                            .partition_factor = partition_factor(site[partition], site),
                            .qos = payer.qos_factor,
                            .quickness = site.responsive ? quickness_points(job, site, now) : 0};
    if (site.priority.tres_weights.empty()) return factors;
    for (const auto& [name, amount] : quantities_of(job.spec->demand.least)) {
        const double total = site.priority.raw_tres_factors ? 1 : amount_of(inventory.total_of(partition), name);
        if (total > 0 && amount_of(site.priority.tres_weights, name) != 0)
            factors.tres.emplace_back(name, amount / total);
    }
    return factors;
}

Standing standing_of(const Job& job, PartitionIndex partition, const Payer& payer, const Inventory& inventory,
                     Time now) {
    const PriorityPolicy& policy = inventory.site().priority;
    Standing standing{.tier = static_cast<std::uint16_t>(std::min<std::uint32_t>(payer.tier, claimant_tier - 1))};
    if (job.priority_is_fixed) {
        standing.score = job.priority;
    } else if (!policy.multifactor && inventory.site().responsive) {
        standing.score = responsive_score(job, now) - job.request().nice;
    } else if (!policy.multifactor) {
        standing.score = top_priority - std::to_underlying(job.submission()) - job.request().nice;
    } else {
        const PriorityFactors factors = factors_of(job, partition, payer, inventory, now);
        standing.score = policy.association_weight * factors.association + policy.size_weight * factors.size +
                         policy.partition_weight * factors.partition_factor + policy.qos_weight * factors.qos +
                         factors.quickness - job.request().nice;
        for (const auto& [name, factor] : factors.tres) standing.score += amount_of(policy.tres_weights, name) * factor;
        standing.ages = job.accruing && ageing_rate(policy) > 0;
        standing.shares = true;
    }
    return standing;
}

double ageing_rate(const PriorityPolicy& policy) {
    if (!policy.multifactor || policy.max_age <= 0s) return 0;
    return policy.age_weight / static_cast<double>(policy.max_age.count());
}

std::uint32_t priority_of(const Standing& standing, const Payer& payer, Duration age, const PriorityPolicy& policy) {
    const double seconds = standing.ages ? static_cast<double>(std::clamp(age, 0s, policy.max_age).count()) : 0;
    constexpr double most = std::numeric_limits<std::uint32_t>::max() - 2;
    const double bonus = standing.shares ? fair_share_bonus(payer, policy) : 0;
    return static_cast<std::uint32_t>(std::clamp(standing.score + bonus + ageing_rate(policy) * seconds, 1.0, most));
}

}  // namespace berth
