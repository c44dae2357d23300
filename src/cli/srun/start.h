/// What srun tells a node so that it can start its tasks.
#pragma once

#include "cli/live/attendee.h"
#include "cli/srun/streams.h"

namespace berth::cli::srun {

/// All but the programs, and so the same for each node.
Result<proto::StartTasks> describe_tasks(const JobOptions& options, const Standing& standing, const Streams& streams);

/// Puts the programs of these ranks in place of any others.
void set_programs(proto::StartTasks& start, const LaunchOptions& options, const IndexSet& ranks);

}  // namespace berth::cli::srun
