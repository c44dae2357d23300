/// What Berth writes among a job's own errors. Tools search for these words, which are Slurm's.
#pragma once

#include <string>
#include <string_view>

#include "base/ids.h"
#include "model/usage.h"

namespace berth {

/// The whole line for `text`.
std::string error_line(std::string_view node, std::string_view text);

/// `what` is "JOB 7" or "STEP 7.0".
std::string stop_notice(std::string_view what, std::string_view node, JobState why);

/// `step` is a number or "batch".
std::string memory_notice(JobId job, std::string_view step, std::uint64_t kills, Mebibytes limit);

}  // namespace berth
