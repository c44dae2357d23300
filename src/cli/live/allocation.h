/// How srun and salloc ask for a job of their own and wait for it.
#pragma once

#include <expected>

#include "cli/job_front_end.h"
#include "cli/live/attendee.h"

namespace berth::cli {

/// With srun's step, and for its step alone if it has a job.
Result<proto::Request> attend_request(const JobOptions& options);

/// Says how the wait goes. If the job is not granted, it has been withdrawn and the error is the exit status.
std::expected<void, int> await_allocation(const JobFrontEnd& front, const JobOptions& options, Attendee& attendee,
                                          SignalQueue& signals);

/// The exit status for --immediate.
int too_late_status();

}  // namespace berth::cli
