/// The variables that a batch script starts with.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

namespace berth {

/// What a job is told that its record does not hold.
struct Surroundings {
    std::string cluster;
    std::string configuration;
    std::string state_dir;
    std::string real_host;
    std::string commands;  // The folder that holds sbatch and the rest.
};

/// `inherited` has "NAME=value" entries that each end in a zero byte; of two with one name, the later counts.
std::vector<std::string> job_environment(const Job& job, const Surroundings& surroundings, std::string_view inherited,
                                         pid_t script);

}  // namespace berth
