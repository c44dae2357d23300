/// From sbatch's command line, environment and script to what it submits.
#pragma once

#include <string>
#include <vector>

#include "request/scan.h"

namespace berth {

/// `words` follow the command's name. Reads the script and the files that options name, and takes
/// this process's folder, umask and limits. Stops early if the result asks for help or the version.
Parsed<JobOptions> read_batch_command(std::vector<std::string> words, Environment environment, Time now);

}  // namespace berth
