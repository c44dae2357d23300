/// The Standard Workload Format of the Parallel Workloads Archive.
#pragma once

#include "base/result.h"
#include "sim/trace.h"

namespace berth::sim {

/// User 7 becomes "user7", and group 3 the account "group3".
Result<Trace> parse_swf(std::string_view text, const std::string& name);

}  // namespace berth::sim
