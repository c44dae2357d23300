/// sbatch: submits a batch script.

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "api/client.h"
#include "cli/commands.h"
#include "cli/job_front_end.h"
#include "request/batch_command.h"

namespace berth::cli {
namespace {

constexpr JobFrontEnd sbatch{
    .command = Sbatch,
    .name = "sbatch",
    .usage = R"(Usage: sbatch [OPTION]... [SCRIPT [ARGUMENT]...]
       sbatch [OPTION]... --wrap COMMAND
)",
    .summary = R"(
Submits a script, or standard input, to run as a batch job. Options may also be in
#SBATCH lines above its first command. SBATCH_* variables override those lines,
and the command line overrides both.
)",
    .refusal_lead = "Batch job submission failed",
};

constexpr const Console& console = sbatch.console;

void announce(const proto::Accepted& accepted, const JobOptions& options) {
    if (options.quiet) return;
    // Advice comes first: some tools take the last word that they see for the job's id.
    for (const std::string& line : options.advice) console.advise(line);
    for (const std::string& line : accepted.warnings()) console.advise(line);
    if (accepted.has_stage_in() && !options.test_only)
        console.advise(fmt::format("job {} stages its files in", accepted.stage_in()));
    if (accepted.has_stage_out() && !options.test_only)
        console.advise(fmt::format("job {} stages its files out", accepted.stage_out()));
    if (options.test_only) return console.note(forecast_line(accepted));
    std::string line = fmt::format("{}{}", options.parsable ? "" : "Submitted batch job ", accepted.job());
    if (!options.clusters.empty()) line += (options.parsable ? ";" : " on cluster ") + accepted.cluster();
    std::puts(line.c_str());
}

int wait_for(const proto::Accepted& accepted, Client& client) {
    std::fflush(stdout);
    const JobId job{accepted.job()};
    proto::Request request;
    encode(JobRef{job}, *request.mutable_wait()->add_jobs());
    if (accepted.has_stage_out()) encode(JobRef{JobId{accepted.stage_out()}}, *request.mutable_wait()->add_jobs());
    const auto reply = client.call(request);
    if (!reply) {
        return console.fail(
            {fmt::format("cannot wait for job {}: {}", job, to_string(reply.error().denial)), reply.error().hint},
            failure_status());
    }
    return static_cast<int>(std::min(reply->waited().highest_exit_code(), 255U));
}

}  // namespace

int run_sbatch(Arguments arguments) {
    if (sbatch.describe(arguments)) return 0;
    const auto options = read_batch_command({arguments.begin() + 1, arguments.end()}, own_environment(), wall_clock());
    if (!options) return sbatch.report(options.error());
    if (sbatch.answer(*options)) return 0;

    Client client;  // Finds the cluster of whoever ran the command.
    if (const auto assumed = assume_identity(*options); !assumed) return sbatch.report(assumed.error());
    const auto request = submit_request(*options);
    if (!request) return sbatch.report(request.error());
    const auto reply = client.call(*request);
    if (!reply) {
        const int status = sbatch.report(reply.error(), *options);
        for (const std::string& line : options->advice) console.advise(line);
        return status;
    }

    announce(reply->accepted(), *options);
    return options->wait && !options->test_only ? wait_for(reply->accepted(), client) : 0;
}

}  // namespace berth::cli
