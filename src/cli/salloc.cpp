/// salloc: holds a job for as long as a command runs on this host.

#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "api/client.h"
#include "cli/commands.h"
#include "cli/live/allocation.h"
#include "cli/live/child.h"
#include "request/launch_command.h"

namespace berth::cli {
namespace {

constexpr JobFrontEnd salloc{
    .command = Salloc,
    .name = "salloc",
    .usage = "Usage: salloc [OPTION]... [COMMAND [ARGUMENT]...]\n",
    .summary = R"(
Waits for a job to start, runs a command or your shell on this host, and ends the job
when that ends. srun starts tasks on the job's nodes from there. SALLOC_* variables
give defaults for the options.
)",
    .refusal_lead = "Job submit/allocate failed",
};

/// After so long a wait, the user may have looked away.
constexpr auto bell_delay = 10s;

/// As in Slurm, the signals that a user ends a shell with are no failure.
int exit_status(ExitStatus exit) {
    if (exit.signal == 0) return static_cast<int>(exit.code);
    return std::ranges::count(std::array<std::uint32_t, 4>{SIGHUP, SIGINT, SIGQUIT, SIGKILL}, exit.signal) > 0 ? 0 : 1;
}

class Visit {
public:
    Visit(const JobOptions& options, Attendee& attendee, SignalQueue& signals)
        : options_{options}, attendee_{attendee}, signals_{signals}, id_{attendee.standing().job->id} {}

    int run() {
        const Result<pid_t> child = start();
        if (!child) salloc.console.fail(child.error());
        const std::optional<ExitStatus> exit = child ? stay_with(*child) : ExitStatus{.code = 1};
        relinquish(exit.value_or(ExitStatus{.signal = SIGHUP}));
        return exit ? exit_status(*exit) : 1;
    }

private:
    Result<pid_t> start() const {
        Variables variables = job_variables(attendee_);
        for (const auto& [name, value] : options_.variables) variables.set(name, value);
        std::vector<std::string> command = options_.launch.command;
        const std::string& shell = attendee_.standing().job->owner().shell;
        if (command.empty()) command.push_back(shell.empty() ? "/bin/sh" : shell);
        return start_child(std::move(command), variables, signals_);
    }

    /// Nothing after a hangup, which does not wait for the command. The terminal's signals reach it directly.
    std::optional<ExitStatus> stay_with(pid_t child) {
        while (true) {
            if (!is_revoked_ && has_lost_job()) {
                announce_revocation();
                if (options_.launch.kill_signal) ::kill(child, *options_.launch.kill_signal);
            }
            std::array watched{attendee_.interest(), signals_.interest()};
            wait_for(watched, attendee_.due());
            if (const auto heard = attendee_.advance(watched[0].revents != 0); !heard)
                salloc.console.fail(to_error(heard.error()));
            const int signal = signals_.next().value_or(0);
            if (signal == SIGTERM || signal == SIGHUP) ::kill(child, signal);
            if (signal == SIGHUP) return std::nullopt;
            if (const auto exit = reap(child, false)) return exit;
        }
    }

    bool has_lost_job() const { return attendee_.standing().is_last || attendee_.standing().job->ending; }

    void announce_revocation() {
        is_revoked_ = true;
        const Boxed<Ending>& ending = attendee_.standing().job->ending;
        if (options_.quiet) return;
        if (ending && ending->outcome == JobState::Timeout) {
            salloc.console.note(
                fmt::format("Job {} has exceeded its time limit and its allocation has been revoked.", id_));
        } else {
            salloc.console.note(fmt::format("Job allocation {} has been revoked.", id_));
        }
        if (ending) salloc.console.advise(ending->explanation);
    }

    void relinquish(ExitStatus exit) {
        if (has_lost_job()) {
            if (!is_revoked_) announce_revocation();
        } else {
            if (!options_.quiet) salloc.console.note(fmt::format("Relinquishing job allocation {}", id_));
            proto::ActOnJobs action;
            encode(exit, *action.mutable_relinquish()->mutable_exit());
            if (const auto sent = attendee_.act(action, Client::default_patience); !sent) {
                salloc.console.fail(
                    {fmt::format("Unable to clean up job allocation {}: {}", id_, to_string(sent.error().denial)),
                     sent.error().hint});
                return;
            }
        }
        attendee_.await_end(signals_);
    }

    const JobOptions& options_;
    Attendee& attendee_;
    SignalQueue& signals_;
    JobId id_;
    bool is_revoked_ = false;
};

Parsed<int> run(Arguments arguments) {
    reserve_standard_streams();
    const JobOptions options =
        BERTH_TRY(read_salloc_command({arguments.begin() + 1, arguments.end()}, own_environment(), wall_clock()));
    if (salloc.answer(options)) return 0;
    if (!options.quiet) {
        for (const std::string& line : options.advice) salloc.console.advise(line);
    }
    Attendee attendee{StateDir::find(), BERTH_TRY(attend_request(options))};
    BERTH_TRY(assume_identity(options));
    const JobFiles& files = options.submission.files;
    if (files.work_dir != files.submit_dir && ::chdir(files.work_dir.c_str()) != 0)
        return fail_errno(fmt::format("chdir({})", files.work_dir));

    // With SIGTTOU, since a shell that is killed does not hand the terminal back.
    SignalQueue signals =
        BERTH_TRY(SignalQueue::open({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE, SIGCHLD, SIGTTOU}));
    const Instant asked = Clock::now();
    if (const auto granted = await_allocation(salloc, options, attendee, signals); !granted) return granted.error();

    if (!options.quiet) salloc.console.note(fmt::format("Granted job allocation {}", attendee.standing().job->id));
    if (options.launch.bell.value_or(Clock::now() - asked > bell_delay) && ::isatty(STDOUT_FILENO) != 0)
        std::ignore = write_all(STDOUT_FILENO, "\a");
    return options.launch.is_detached ? 0 : Visit{options, attendee, signals}.run();
}

}  // namespace

int run_salloc(Arguments arguments) {
    if (salloc.describe(arguments)) return 0;
    const Parsed<int> status = run(arguments);
    return status ? *status : salloc.report(status.error());
}

}  // namespace berth::cli
