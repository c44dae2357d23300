/// What a job would have to ask for, to get what sacct says that it had.
#pragma once

#include "model/job_request.h"
#include "sim/sacct_table.h"

namespace berth::sim {

/// Each CPU is a task. CPUs, nodes and memory are those that it held, because sacct does not tell of --exclusive.
/// GPUs are those that it asked for, because the type that it got may have been chance.
Result<JobRequest> read_request(const SacctRow& row);

}  // namespace berth::sim
