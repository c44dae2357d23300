/// The programs that salloc and srun start on their own host.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "cli/live/attendee.h"
#include "model/variables.h"

namespace berth::cli {

/// This process's variables, with those that describe a job that has started and lead to its cluster.
Variables job_variables(const Attendee& attendee);

/// Looks on PATH and then in the current folder. The child has the signals that this process was given.
Result<pid_t> start_child(std::vector<std::string> command, const Variables& variables, const SignalQueue& signals);

/// Nothing while it runs, unless `waits`.
std::optional<ExitStatus> reap(pid_t child, bool waits);

}  // namespace berth::cli
