/// From the command line and environment of srun or salloc to what it asks for.
#pragma once

#include <string>
#include <vector>

#include "request/scan.h"

namespace berth {

/// `words` follow the command's name. The submission's payload is for the tasks, and the rest of it
/// counts only if there is no `launch.job`. Stops early for help, the version or --mpi=list.
Parsed<JobOptions> read_srun_command(std::vector<std::string> words, Environment environment, Time now);

Parsed<JobOptions> read_salloc_command(std::vector<std::string> words, Environment environment, Time now);

}  // namespace berth
