/// What sbatch, salloc and srun do alike between reading their options and asking for a job.
#pragma once

#include <string>
#include <string_view>

#include "api/convert.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "request/scan.h"

namespace berth::cli {

struct JobFrontEnd {
    JobCommand command;
    std::string_view name;
    std::string_view usage;
    std::string_view summary;
    std::string_view refusal_lead;  // Slurm's words ahead of the controller's.
    Console console{name};

    /// Answers a query of cli/manual/guide.h. Returns whether the arguments are one.
    bool describe(Arguments arguments) const;

    /// Prints what the options ask for or call for. Returns whether that is all that there is to do.
    bool answer(const JobOptions& options) const;

    /// These return the exit status.
    int report(const Rejection& rejection) const;
    int report(const Refusal& refusal, const JobOptions& options) const;
};

Environment own_environment();

/// 1, or the value of a variable that lets a script tell the command's own failure from its job's.
int failure_status(std::string_view variable = "SLURM_EXIT_ERROR");

/// The cluster learns who asks from the kernel, so --uid and --gid work by becoming them.
Parsed<> assume_identity(const JobOptions& options);

/// Names a request, so that the controller knows a repeat of it.
Result<std::uint64_t> random_key();

/// Only a batch job's payload goes with it.
Result<proto::Request> submit_request(const JobOptions& options);

/// The answer to --test-only.
std::string forecast_line(const proto::Accepted& accepted);

}  // namespace berth::cli
