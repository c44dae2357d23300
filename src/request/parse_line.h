/// Job options from one line of text, for tests, and for the keys of `scontrol update` that take an option's value.
#pragma once

#include <string_view>

#include "base/result.h"
#include "model/job_request.h"

namespace berth {

/// What sbatch would send for "-N1 --exclusive -t 60", if it ran in / with no variables. It reads
/// no file: without --wrap, the script is empty but for its first line.
Result<Submission> parse_job_options(std::string_view line, Time now = wall_clock());

}  // namespace berth
