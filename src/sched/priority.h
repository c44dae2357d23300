/// A job's priority: its partition's tier, then a weighted sum of age, association, fair share,
/// size, partition, QOS and resources, less its nice value. The responsive policy adds its quickness.
#pragma once

#include <cstdint>

#include "model/job.h"
#include "sched/payer.h"

namespace berth {

/// Above that of any partition. It is for a job that has preempted others, until it starts.
inline constexpr std::uint16_t claimant_tier = 0xffff;

/// The parts of a job's priority in one partition that do not change as it waits.
struct Standing {
    double score = 0;
    std::uint16_t tier = 0;
    bool ages = false;
    bool shares = false;  // Its payer's fair share is added.
};

/// All but those of age, and the priority itself.
PriorityFactors factors_of(const Job& job, PartitionIndex partition, const Payer& payer, const Inventory& inventory,
                           Time now);

Standing standing_of(const Job& job, PartitionIndex partition, const Payer& payer, const Inventory& inventory,
                     Time now);

/// Under the responsive policy, when a job that is free to start stops letting quicker ones go first.
Time overdue_at(const Job& job);

/// What a job gains for each second that it waits, until `max_age`.
double ageing_rate(const PriorityPolicy& policy);

inline double fair_share_bonus(const Payer& payer, const PriorityPolicy& policy) {
    return policy.fair_share_weight * payer.fair_share;
}

/// The number that users are shown, for a job that has been ageing for `age`.
std::uint32_t priority_of(const Standing& standing, const Payer& payer, Duration age, const PriorityPolicy& policy);

}  // namespace berth
