/// srun: gets a step, in a job of its own or in the one that it runs in, and stays with its tasks.

#include <fmt/core.h>

#include "api/client.h"
#include "base/process.h"
#include "cli/commands.h"
#include "cli/live/allocation.h"
#include "cli/live/child.h"
#include "cli/queries.h"
#include "cli/srun/session.h"
#include "cli/srun/start.h"
#include "request/launch_command.h"

namespace berth::cli {
namespace srun {
namespace {

constexpr JobFrontEnd front{
    .command = Srun,
    .name = "srun",
    .usage = "Usage: srun [OPTION]... PROGRAM [ARGUMENT]...\n",
    .summary = R"(
Runs a program as parallel tasks, and carries their input, output and signals. Inside
a job it runs them as a step of that job, whose counts are its defaults. Elsewhere it
first waits for a job of its own. SLURM_* variables give defaults for the options.
)",
    .refusal_lead = "Unable to allocate resources",
};

constexpr const Console& console = front.console;

/// The size of a job, for a message.
std::optional<std::uint32_t> nodes_of(const JobRef& ref, const StateDir& dir) {
    Client client{dir, 0s};
    const auto jobs = list_jobs(client, {.jobs = {ref}}, {.hidden = true});
    return jobs && jobs->size() == 1 ? std::optional{tres_of(jobs->front()).nodes} : std::nullopt;
}

int report_step_refusal(const Refusal& refusal, const JobOptions& options, const StateDir& dir) {
    const std::string job = to_string(*options.launch.job);
    const ResourceRequest& asked = options.step.resources;
    Error error{fmt::format("Unable to create step for job {}: {}", job, to_string(refusal.denial)), refusal.hint};
    switch (refusal.denial) {
        case Denial::AlreadyDone:
        case Denial::InvalidJobId:
        case Denial::StillPending:
            console.error(
                refusal.denial == Denial::AlreadyDone
                    ? fmt::format("Slurm job {} has expired", job)
                    : fmt::format("Unable to confirm allocation for job {}: {}", job, to_string(refusal.denial)));
            if (!options.quiet) console.note("Check SLURM_JOB_ID environment variable. Expired or invalid job " + job);
            error.message.clear();
            break;
        case Denial::InvalidNodeCount:
            if (const auto nodes = nodes_of(*options.launch.job, dir); nodes && asked.min_nodes > nodes)
                error.message = fmt::format("Only allocated {} nodes asked for {}", *nodes, *asked.min_nodes);
            break;
        case Denial::TooManyCpus:
            for (const char* const name : {"ntasks", "cpus-per-task"}) {
                if (options.source_of(name) == Source::Environment)
                    error.hint += fmt::format("\nthe step inherits --{}={}", name, options.given.at(name).value);
            }
            break;
        default: break;
    }
    return console.fail(error, failure_status());
}

std::expected<void, int> await_step(const JobOptions& options, Attendee& attendee, SignalQueue& signals) {
    const std::string job = to_string(*options.launch.job);
    const std::string_view busy = to_string(Denial::NodesBusy);
    constexpr std::string_view hint = "other steps hold what it needs; --overlap shares it, and --exact takes less";
    bool has_waited = false;
    const Verdict<Turn> turn = attendee.await_turn(signals, options.launch.patience, [&] {
        has_waited = !options.quiet && options.launch.patience == unlimited;
        if (!has_waited) return;
        console.note(fmt::format("Job {} step creation temporarily disabled, retrying ({})", job, busy));
        console.advise(hint);
    });
    if (!turn) return std::unexpected{report_step_refusal(turn.error(), options, attendee.dir())};
    if (*turn == Turn::Granted) {
        if (has_waited) console.note("Step created for job " + job);
        return {};
    }
    attendee.withdraw(signals);
    if (*turn == Turn::Interrupted && !options.quiet) console.note("Cancelled pending job step");
    const bool is_late = *turn == Turn::TooLate;
    return std::unexpected{console.fail(
        {fmt::format("Unable to create step for job {}: {}", job, is_late ? busy : to_string(Denial::AlreadyDone)),
         std::string{is_late ? hint : ""}},
        is_late ? too_late_status() : failure_status())};
}

/// Runs --prolog or --epilog, whose arguments are the step's command. As in Slurm, its failure stops nothing.
void run_hook(const std::string& program, const JobOptions& options, const Attendee& attendee,
              const SignalQueue& signals) {
    if (program.empty()) return;
    std::vector<std::string> command = options.launch.command;
    command.insert(command.begin(), program);
    Variables variables = job_variables(attendee);
    variables.set("SLURM_STEP_ID", std::to_underlying(attendee.standing().step->id));
    if (const auto child = start_child(std::move(command), variables, signals)) {
        reap(*child, true);
    } else {
        console.fail(child.error());
    }
}

Result<int> run_step(const JobOptions& options, Attendee& attendee, SignalQueue& signals) {
    const Standing& standing = attendee.standing();
    if (options.verbose) {
        for (const StepShare& share : standing.step->shares) {
            console.note(fmt::format("launching StepId={}.{} on host {}, {} tasks: {}", standing.job->id,
                                     standing.step->id, share.node, share.ranks.size(), share.ranks.to_string()));
        }
    }
    run_hook(options.launch.prolog, options, attendee, signals);
    Streams streams = BERTH_TRY(Streams::open(options, *standing.job, *standing.step));
    proto::StartTasks start = BERTH_TRY(describe_tasks(options, standing, streams));
    raise_descriptor_limit();  // It has a connection for each node.
    const int status = Session{options, attendee, signals, std::move(streams), std::move(start)}.run();
    run_hook(options.launch.epilog, options, attendee, signals);
    return status;
}

Parsed<int> test_request(const JobOptions& options, const StateDir& dir) {
    const auto reply = Client{dir}.call(BERTH_TRY(submit_request(options)));
    if (!reply) return front.report(reply.error(), options);
    if (!options.quiet) console.note(forecast_line(reply->accepted()));
    return 0;
}

Parsed<int> run(Arguments arguments) {
    reserve_standard_streams();
    JobOptions options =
        BERTH_TRY(read_srun_command({arguments.begin() + 1, arguments.end()}, own_environment(), wall_clock()));
    if (front.answer(options)) return 0;
    if (options.launch.mpi == Mpi::List) {
        fmt::print("MPI plugin types are...\n\tnone\n\tpmix\n");
        return 0;
    }
    if (!options.quiet) {
        for (const std::string& line : options.advice) console.advise(line);
    }
    if (options.launch.pty && !window_size()) {
        console.error(fail_errno("ioctl(TIOCGWINSZ)").error().message);
        console.error("Not using a pseudo-terminal, disregarding --pty option");
        options.launch.pty = false;
    }
    const StateDir dir = StateDir::find();
    BERTH_TRY(assume_identity(options));
    if (options.test_only) return test_request(options, dir);

    // With SIGTTIN blocked, reading the terminal from the background fails instead of stopping srun.
    SignalQueue signals = BERTH_TRY(
        SignalQueue::open({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGWINCH, SIGTTIN}));
    Attendee attendee{dir, BERTH_TRY(attend_request(options))};
    const auto granted = options.launch.job ? await_step(options, attendee, signals)
                                            : await_allocation(front, options, attendee, signals);
    if (!granted) return granted.error();
    const Result<int> status = run_step(options, attendee, signals);
    if (!status) attendee.withdraw(signals);
    return BERTH_TRY(status);
}

}  // namespace
}  // namespace srun

int run_srun(Arguments arguments) {
    if (srun::front.describe(arguments)) return 0;
    const Parsed<int> status = srun::run(arguments);
    return status ? *status : srun::front.report(status.error());
}

}  // namespace berth::cli
