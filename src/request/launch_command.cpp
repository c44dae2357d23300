#include "request/launch_command.h"

#include <fmt/core.h>

#include "base/fd.h"
#include "base/path.h"
#include "request/inheritance.h"
#include "request/job_environment.h"
#include "request/node_files.h"
#include "request/origin.h"
#include "request/script.h"
#include "request/settle.h"
#include "request/settle_step.h"

namespace berth {
namespace {

using Form = Rejection::Form;

Parsed<JobOptions> read_options(JobCommand command, std::vector<std::string>& words, Environment environment,
                                Time now) {
    const OptionScanner scanner{command};
    std::vector<OptionUse> typed;
    const std::span<const std::string> operands = BERTH_TRY(scanner.scan(words, Source::CommandLine, "", typed));
    JobOptions options = initial_options(command, typed, now);
    if (options.is_answered()) return options;
    // Further on, a colon may be meant for the program, as mpirun's is.
    if (!operands.empty() && operands[0] == ":") return reject_heterogeneous_job();
    options.launch.command.assign(operands.begin(), operands.end());

    std::vector<OptionUse> uses;
    scanner.scan(environment, uses);
    if (command == Srun) limit_inheritance(uses, typed);
    uses.insert(uses.end(), typed.begin(), typed.end());
    if (const auto size = find_variable(environment, "SLURM_DIST_PLANESIZE")) {
        for (OptionUse& use : uses) {
            if (has_option({&use, 1}, "distribution") && use.text == "plane") use.text += fmt::format("={}", *size);
        }
    }
    BERTH_TRY(apply_options(uses, options));
    return options;
}

Result<> read_programs(JobOptions& options) {
    std::vector<std::string>& command = options.launch.command;
    auto text = read_file(command.front(), max_multi_prog_bytes);
    if (!text)
        return fail(fmt::format("Could not open multi_prog config file {}", command.front()), text.error().message);
    const MultiProg& programs =
        options.launch.programs.emplace(BERTH_TRY(MultiProg::parse(std::move(*text), command.front())));
    command.erase(command.begin());

    ResourceRequest& resources = options.resources();
    if (!resources.tasks && !resources.tasks_per_node) resources.tasks = programs.tasks();
    return resources.tasks ? programs.check(*resources.tasks) : Result<>{};
}

}  // namespace

Parsed<JobOptions> read_srun_command(std::vector<std::string> words, Environment environment, Time now) {
    JobOptions options = BERTH_TRY(read_options(Srun, words, environment, now));
    LaunchOptions& launch = options.launch;
    if (options.is_answered() || launch.mpi == Mpi::List) return options;
    if (launch.command.empty() && !options.test_only)
        return reject(Form::Fatal, "No command given to execute.", "for a shell, try `srun --pty bash`");
    if (launch.pty && !(launch.input.empty() && launch.output.empty() && launch.error.empty()))
        return fail("--error/--input/--output are incompatible with --pty");

    Submission& submission = options.submission;
    submission.request.kind = JobKind::Srun;
    if (!launch.command.empty()) submission.files.command = shown_line(launch.command.front(), {});
    if (submission.request.name.empty()) submission.request.name = base_name(submission.files.command);
    if (launch.is_multi_prog && !launch.command.empty()) BERTH_TRY(read_programs(options));

    const auto host_file = find_variable(environment, "SLURM_HOSTFILE");
    if (host_file && options.node_file.empty() && options.resources().required_nodes.empty()) {
        options.node_file = *host_file;
        options.step.distribution = Distribution::Arbitrary;
    }
    BERTH_TRY(read_node_files(options));
    BERTH_TRY(describe_origin(options, "srun", words));
    BERTH_TRY(settle_step(options, environment));
    BERTH_TRY(export_environment(options, environment, std::nullopt));
    BERTH_TRY(take_process_settings(options, environment));
    return options;
}

Parsed<JobOptions> read_salloc_command(std::vector<std::string> words, Environment environment, Time now) {
    JobOptions options = BERTH_TRY(read_options(Salloc, words, environment, now));
    if (options.is_answered()) return options;
    const bool is_detached = options.launch.is_detached;
    if (is_detached && !options.launch.command.empty())
        options.advice.emplace_back("--no-shell runs no command; start it with `srun --jobid`");

    JobRequest& request = options.submission.request;
    request.kind = is_detached ? JobKind::Detached : JobKind::Salloc;
    if (request.name.empty()) request.name = is_detached ? "no-shell" : "interactive";
    BERTH_TRY(read_node_files(options));
    BERTH_TRY(settle_options(options));
    BERTH_TRY(describe_origin(options, "salloc", words));
    return options;
}

}  // namespace berth
