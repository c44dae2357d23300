#include "cli/live/allocation.h"

#include <fmt/core.h>

namespace berth::cli {

Result<proto::Request> attend_request(const JobOptions& options) {
    proto::Attend attend;
    attend.set_key(BERTH_TRY(random_key()));
    if (options.command == Srun) encode(options.step, *attend.mutable_step());
    proto::Request request;
    if (options.launch.job) {
        encode(*options.launch.job, *attend.mutable_job());
        *request.mutable_attend() = std::move(attend);
    } else {
        request = BERTH_TRY(submit_request(options));
        attend.set_holds_job(true);
        *request.mutable_submit()->mutable_attend() = std::move(attend);
    }
    return request;
}

std::expected<void, int> await_allocation(const JobFrontEnd& front, const JobOptions& options, Attendee& attendee,
                                          SignalQueue& signals) {
    const Console& console = front.console;
    const Standing& standing = attendee.standing();
    const bool is_salloc = options.command == Salloc;
    const auto say = [&](fmt::format_string<const JobId&> text) {
        if (!options.quiet && standing.job) console.note(fmt::format(text, standing.job->id));
    };
    bool has_waited = false;
    const Verdict<Turn> turn = attendee.await_turn(signals, options.launch.patience, [&] {
        has_waited = true;
        if (is_salloc) say("Pending job allocation {}");
        say("job {} queued and waiting for resources");
        if (options.quiet) return;
        for (const std::string& line : standing.warnings) console.advise(line);
        console.advise(fmt::format("`berth why {}` says what it waits for", standing.job->id));
    });
    if (!turn) return std::unexpected{front.report(turn.error(), options)};
    if (*turn == Turn::Granted) {
        if (has_waited) say("job {} has been allocated resources");
        return {};
    }

    const Reason reason = standing.job ? standing.job->reason : Reason::None;
    attendee.withdraw(signals);
    if (*turn == Turn::Ended) say("Job has been cancelled");
    if (is_salloc) say("Job allocation {} has been revoked.");
    if (*turn == Turn::Ended) {
        const std::string hint = standing.job ? fmt::format("`berth why {}` says how it ended", standing.job->id) : "";
        return std::unexpected{front.report({Denial::AlreadyDone, hint}, options)};
    }
    if (*turn == Turn::Interrupted) {
        is_salloc ? say("Job aborted due to signal") : say("Job allocation {} has been revoked");
        return std::unexpected{failure_status()};
    }
    const bool is_parked = reason >= Reason::Dependency && reason <= Reason::JobHeldAdmin;
    return std::unexpected{
        console.fail({fmt::format("Unable to allocate resources: {}",
                                  to_string(is_parked ? Denial::DependencyProblem : Denial::NodesBusy)),
                      fmt::format("without --immediate the job would wait, with the reason {}", to_string(reason))},
                     too_late_status())};
}

int too_late_status() { return failure_status("SLURM_EXIT_IMMEDIATE"); }

}  // namespace berth::cli
