/// What a job used of what it held, and the request that would have suited it.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "model/job.h"

namespace berth::cli::seff {

/// Of a job that has started, and that lists its script among its steps.
struct Consumption {
    std::chrono::microseconds cpu{};
    /// The peaks of the steps that ran at one time are added up, so these may be above the truth.
    std::uint64_t memory_kib = 0;
    std::uint64_t node_memory_kib = 0;  // On the node that needed most.
    bool is_memory_estimated = false;
};

Consumption consumption_of(const Job& job);

/// The lines of Slurm's seff.
std::string describe(const Job& job, const std::string& cluster, Time now);

struct Suggestion {
    std::string option;
    std::string reason;
};

/// What to change so that the hungriest of `jobs`, which are one job or an array's tasks, still fits.
/// Nothing if none of them has run to its end or to a limit, since any other end says nothing of their needs.
std::optional<std::vector<Suggestion>> suggest(std::span<const Job> jobs);

}  // namespace berth::cli::seff
