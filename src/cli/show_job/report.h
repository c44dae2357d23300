/// What show_job prints of jobs and of limits.
#pragma once

#include <span>
#include <string>

#include "model/job.h"
#include "proto/client.pb.h"

namespace berth::cli::show_job {

/// A row for each job, in the order of their ids. The jobs need their files and shares.
std::string job_table(std::span<Job> jobs, Time now);

/// A line for each thing that one job asks for or has.
std::string job_sheet(const Job& job, Time now);

std::string limit_table(std::span<const proto::LimitUse> limits);

}  // namespace berth::cli::show_job
