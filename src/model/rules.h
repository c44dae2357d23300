/// What a site's configuration asks of its nodes and of srun. The controller hands it on, so no other host needs the
/// files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/mebibytes.h"
#include "base/time.h"

namespace berth {

/// What a job's cgroup holds it to.
struct Containment {
    bool cores = false;
    bool memory = false;
    bool swap = false;
    bool devices = false;
    std::uint32_t memory_percent = 100;  // Of the job's memory.
    std::uint32_t swap_percent = 0;
    Mebibytes least_memory{30};
};

/// Which nodes HealthCheckProgram runs on.
enum class HealthScope : std::uint8_t { Any = 0, Idle = 1, Busy = 2 };

struct NodeRules {
    Containment containment;
    bool bind_tasks = false;         // To CPUs of their own, even if srun does not ask.
    Duration sample_interval = 30s;  // Of memory use. Zero for never.

    // Each of these is a pattern for glob(3), or empty.
    std::string prolog;
    std::string epilog;
    Duration program_timeout = unlimited;

    std::string task_prolog;
    std::string task_epilog;

    std::string health_check;
    Duration health_interval{};  // Zero for never.
    HealthScope health_scope = HealthScope::Any;
    std::vector<std::string> required_paths;
};

/// For an srun that does not say.
struct StepDefaults {
    std::string mpi;  // Empty means none.
    bool kill_on_bad_exit = false;
    Duration wait_time{};
};

}  // namespace berth
