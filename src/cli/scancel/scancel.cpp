/// scancel: ends or signals the jobs, and reports those that it could not.

#include <unistd.h>

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/job.h"
#include "cli/queries.h"
#include "cli/scancel/options.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace scancel {
namespace {

constexpr Console console{"scancel"};

/// Slurm exits with the low byte of its number for the error.
constexpr int access_denied_status = 210;
constexpr int invalid_user_status = 218;
constexpr int no_such_step_status = 225;

proto::ActOnJobs make_action(const Options& options) {
    proto::ActOnJobs action;
    if (options.cancels()) {
        action.mutable_cancel();
    } else {
        action.mutable_signal()->set_number(*options.signal);
        action.mutable_signal()->set_batch_shell(options.batch && !options.full);
        action.mutable_signal()->set_everything(options.full);
    }
    return action;
}

bool confirms(const Options& options, const Job& job) {
    const std::string question =
        fmt::format("{} job_id={} name={} partition={} [y/n]? ", options.cancels() ? "Cancel" : "Signal",
                    display_id(job), printable(job.request().name), job.partitions());
    while (const auto answer = ask(question)) {
        if (starts_with_ignoring_case(*answer, "y")) return true;
        if (starts_with_ignoring_case(*answer, "n")) break;
    }
    return false;
}

/// In order of id.
Verdict<std::vector<Job>> unfinished_jobs(Client& client, const JobSelection& selection) {
    auto jobs = list_jobs(client, selection, {.hidden = true});
    if (!jobs && jobs.error().denial == Denial::InvalidJobId) return {};
    if (!jobs) return jobs;
    std::erase_if(*jobs, [](const Job& job) { return has_ended(job.state); });
    std::ranges::sort(*jobs, {}, &Job::id);
    return jobs;
}

/// The ids of the jobs that the user agrees to.
std::vector<JobRef> confirmed(const Options& options, std::span<const Job> jobs) {
    std::vector<JobRef> chosen;
    for (const Job& job : jobs) {
        if (!confirms(options, job)) continue;
        // A question about a job must not turn the cancelling of its step into that of all of it.
        const std::size_t before = chosen.size();
        for (const JobRef& ref : options.jobs) {
            if (names(ref, job)) chosen.emplace_back(ref_to(job)).step = ref.step;
        }
        if (chosen.size() == before) chosen.push_back(ref_to(job));
    }
    return chosen;
}

/// Of the jobs that a filter matches, those that it was applied to. Unless it names users, it reaches
/// only the caller's own, or everyone's for an operator, and only the outcome shows which this was.
std::vector<JobRef> reached(const Options& options, std::span<const Job> jobs, const Outcomes& outcomes) {
    const auto is_own = [uid = Uid{::getuid()}](const Job& job) { return job.owner().uid == uid; };
    const bool has_reached_all =
        !options.users.empty() || std::cmp_greater(outcomes.succeeded, std::ranges::count_if(jobs, is_own));
    std::vector<JobRef> refs;
    for (const Job& job : jobs) {
        if (has_reached_all || is_own(job)) refs.push_back(ref_to(job));
    }
    return refs;
}

void announce(const Options& options, std::span<const JobRef> jobs) {
    for (const JobRef& job : jobs) {
        const std::string_view kind = job.step.empty() ? "job" : "step";
        if (options.cancels()) {
            console.note(fmt::format("Terminating {} {}", kind, to_string(job)));
        } else {
            const std::string_view part = options.full ? "full " : options.batch ? "batch " : "";
            console.note(fmt::format("Signal {} to {}{} {}", *options.signal, part, kind, to_string(job)));
        }
    }
}

int report_step(const Options& options, const Failure& failure) {
    const bool is_denied = failure.refusal.denial == Denial::AccessDenied;
    const bool is_gone = failure.refusal.denial == Denial::InvalidJobId;
    if (is_gone && (options.quiet || !options.cancels())) return 0;
    const std::string_view cause = to_string(is_denied ? Denial::InvalidUser : failure.refusal.denial);
    return console.fail(
        {fmt::format("Kill job error on job step id {}: {}", failure.job.id, cause), failure.refusal.hint},
        is_denied ? invalid_user_status
        : is_gone ? no_such_step_status
                  : 1);
}

/// Reports one job's failure, and returns the exit status that it calls for.
int report(const Options& options, Failure failure) {
    auto& [job, refusal] = failure;
    const auto names_its_step = [&](const JobRef& ref) { return ref.id == failure.job.id && !ref.step.empty(); };
    const auto step = std::ranges::find_if(options.jobs, names_its_step);
    if (!job.step.empty() || (step != options.jobs.end() && refusal.denial == Denial::AccessDenied))
        return report_step(options, failure);
    if (step != options.jobs.end() && !options.quiet) {
        return console.fail(
            {fmt::format("Kill job error on job step id {}: {}", to_string(*step), to_string(Denial::InvalidJobId)),
             refusal.hint});
    }
    if (std::ranges::find(options.jobs, JobRef{job.id}) != options.jobs.end()) job.tasks.reset();
    const bool is_gone = refusal.denial == Denial::AlreadyDone || refusal.denial == Denial::InvalidJobId;
    // Tools cancel by id whatever they started, ended or not, so that alone is no error.
    const bool is_harmless = is_gone && (options.quiet || (!options.signal && !options.has_filter()));
    if (is_harmless && (options.quiet || !options.verbose)) return 0;
    if (is_gone && !is_harmless) refusal.denial = Denial::InvalidJobId;
    console.error(fmt::format("Kill job error on job id {}: {}", to_string(job), to_string(refusal.denial)));
    if (is_harmless) return 0;
    console.hint(refusal.hint);
    return refusal.denial == Denial::AccessDenied ? access_denied_status : 1;
}

Result<int> run(Arguments arguments) {
    const Options options = BERTH_TRY(parse_options(arguments));
    if (options.is_answered) return 0;
    Client client;
    if (options.clusters) BERTH_TRY(require_cluster(client, "scancel", *options.clusters));

    constexpr std::string_view load_error = "slurm_load_jobs error: ";
    JobSelection selection = static_cast<const JobSelection&>(options);
    const bool is_by_filter = !options.interactive && options.jobs.empty();
    const bool announces = options.verbose && !options.quiet;
    std::vector<Job> matches;
    if (options.interactive || (is_by_filter && announces))
        matches = BERTH_TRY(or_fail(load_error, unfinished_jobs(client, selection)));
    if (options.interactive) {
        selection.jobs = confirmed(options, matches);
        selection.is_void = selection.jobs.empty();
    }

    const Outcomes outcomes = BERTH_TRY(or_fail(load_error, act_on_jobs(client, selection, make_action(options))));
    if (announces) announce(options, is_by_filter ? reached(options, matches, outcomes) : selection.jobs);
    int status = 0;
    for (const Failure& failure : outcomes.failures) status = std::max(status, report(options, failure));
    if (outcomes.unlisted_failures > 0)
        status = std::max(status, console.fail({fmt::format("{} more jobs were refused", outcomes.unlisted_failures)}));
    if (outcomes.succeeded == 0 && !options.users.empty() && !user_exists(options.users[0]))
        return fail(fmt::format("scancel: error: Invalid user name: {}", options.users[0]));
    return status;
}

}  // namespace
}  // namespace scancel

int run_scancel(Arguments arguments) {
    const Result<int> status = scancel::run(arguments);
    return status ? *status : scancel::console.fail_bare(status.error());
}

}  // namespace berth::cli
