/// Lengths of time as Slurm writes them: "90", "1:30:00", "2-12", "UNLIMITED".
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "base/time.h"

namespace berth {

/// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. "INFINITE", "UNLIMITED" and "-1" give `unlimited`.
Result<Duration> parse_duration(std::string_view text);

/// The same, rounded up to whole minutes, as every time limit is.
Result<Duration> parse_time_limit(std::string_view text);

/// As squeue and sinfo print: "5:00", "1:30:00", "2-00:00:00", "UNLIMITED".
std::string format_duration(Duration duration);

/// As scontrol and sacct print: "00:05:00", "2-00:00:00", "UNLIMITED".
std::string format_duration_padded(Duration duration);

/// The same, but it goes on past the century that stands for no limit, as a large job's CPU time does.
std::string format_cpu_time(Duration time);

}  // namespace berth
