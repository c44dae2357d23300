/// The options of srun and salloc that the controller has no part in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "syntax/binding.h"
#include "syntax/job_ref.h"
#include "syntax/mpi.h"
#include "syntax/multi_prog.h"

namespace berth {

/// What the first Ctrl-C does.
enum class OnInterrupt : std::uint8_t { Report, Forward, Quit };

struct LaunchOptions {
    std::vector<std::string> command;  // With --multi-prog, only what follows each line's arguments.
    Duration patience = unlimited;     // For the job or the step to start.

    // srun's. Those that are unset follow the site's defaults.
    std::optional<JobRef> job;  // Without one, srun makes a job for its step.
    bool is_multi_prog = false;
    std::optional<MultiProg> programs;
    std::optional<Mpi> mpi;
    TaskBinding cpus;
    TaskBinding gpus;
    std::optional<bool> kill_on_bad_exit;
    std::optional<Duration> wait_time;
    bool keeps_job_counts = false;
    std::string prolog;
    std::string epilog;
    std::string task_prolog;
    std::string task_epilog;

    std::string input;  // "all", "none", a rank or a pattern.
    std::string output;
    std::string error;
    bool label = false;
    bool unbuffered = false;
    bool pty = false;
    OnInterrupt on_interrupt = OnInterrupt::Report;

    // salloc's.
    bool is_detached = false;
    std::optional<int> kill_signal;
    std::optional<bool> bell;
};

}  // namespace berth
