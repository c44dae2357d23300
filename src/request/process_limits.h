/// The resource limits that --propagate carries from the submitting shell to the job.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/job_request.h"

namespace berth {

/// "STACK,NOFILE", "NONE", or "ALL" or nothing. The result has a bit for each RLIMIT_* number.
Result<std::uint32_t> parse_limit_names(std::string_view text);

/// This process's soft values of the chosen limits.
std::vector<ProcessLimit> current_limits(std::uint32_t chosen);

}  // namespace berth
