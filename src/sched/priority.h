/// A job's priority: its partition's tier, then a score of age, size, partition and nice.
#pragma once

#include <cstdint>
#include <optional>

#include "model/job.h"
#include "sched/inventory.h"

namespace berth {

/// The parts of a job's priority in one partition that do not change as it waits.
struct Standing {
    std::uint16_t tier = 0;
    double score = 0;
    bool ages = false;
};

Standing standing_of(const Job& job, PartitionIndex partition, const Inventory& inventory);

/// What a job gains for each second that it waits, until `max_age`.
double ageing_rate(const PriorityPolicy& policy);

/// The number that users are shown, for a job that has been eligible for `age`.
std::uint32_t priority_of(const Standing& standing, Duration age, const PriorityPolicy& policy);

}  // namespace berth
