/// A summary of jobs that have ended, small enough to stand for an array of a million.
#pragma once

#include <cstdint>
#include <vector>

#include "model/job.h"

namespace berth {

struct Past {
    std::uint64_t completed = 0;
    std::uint64_t unsuccessful = 0;
    IndexSet completed_tasks;
    IndexSet unsuccessful_tasks;
    std::uint32_t highest_exit_code = 0;  // A job that failed without one counts as 1.
    Time last_start;                      // A job that never ran counts as starting when it ended.
    Time last_end;
    std::vector<Job> jobs;  // Some of them, the unsuccessful first.

    bool empty() const { return completed + unsuccessful == 0; }

    /// Counts the job, and keeps it if it is among the first `keep`.
    void add(const Job& job, std::size_t keep);
    /// Uncounts a task that is going to run again.
    void remove_task(std::uint32_t task);
};

/// How many jobs a record stands for.
std::uint32_t task_count(const Job& job);

}  // namespace berth
