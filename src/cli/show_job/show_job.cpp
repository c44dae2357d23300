/// show_job: asks for the caller's jobs and limits, or for one job.

#include <fmt/core.h>

#include "cli/flags.h"
#include "cli/queries.h"
#include "cli/show_job/report.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace show_job {
namespace {

constexpr Console console{"show_job"};
constexpr Synopsis synopsis{"show_job", "[JOB]",
                            "Shows your jobs, why each one waits, and your use against your limits.\n"
                            "With a job, which may have ended, it shows that one in detail. A job is 123, or\n"
                            "123_4 for a task of an array.",
                            true};
constexpr ListingExtras extras{.files = true, .shares = true, .hidden = true};

Result<> show_own(Client& client) {
    std::vector<Job> jobs = BERTH_TRY(or_fail("", list_jobs(client, {.users = {own_user()}}, extras)));
    const std::vector<proto::LimitUse> limits = BERTH_TRY(or_fail("", own_limits(client)));
    print(jobs.empty() ? "You have no jobs that are waiting or running.\n" : job_table(jobs, wall_clock()));
    print("\n");
    print(limits.empty() ? "No account or QOS limits your jobs.\n" : limit_table(limits));
    return {};
}

Result<> show_one(Client& client, const std::string& word) {
    const Result<JobRef> ref = parse_job_ref(word);
    if (!ref) return fail(fmt::format("\"{}\" is not a job id", word), ref.error().hint);
    if (!ref->step.empty()) return fail(word + " is a step of a job", fmt::format("`sacct -j {}` shows it", word));
    // First, since this request says why a job is unknown or may not be seen.
    const std::string story = BERTH_TRY(or_fail("", explain_job(client, *ref)));

    Verdict<std::vector<Job>> found = list_jobs(client, {.jobs = {*ref}}, extras);
    if (found ? found->empty() : found.error().denial == Denial::InvalidJobId) found = recall_jobs(client, {*ref});
    std::vector<Job> jobs = BERTH_TRY(or_fail("", std::move(found)));
    present_chosen_tasks(jobs, {&*ref, 1});
    print(jobs.size() == 1 ? job_sheet(jobs.front(), wall_clock()) : job_table(jobs, wall_clock()));
    print('\n' + story);
    return {};
}

Result<> show(const Invocation& invocation) {
    if (invocation.is_answered) return {};
    if (invocation.operands.size() > 1) return fail("it takes one job at most", "`berth why JOB...` takes several");
    Client client;
    return invocation.operands.empty() ? show_own(client) : show_one(client, invocation.operands.front());
}

}  // namespace
}  // namespace show_job

int run_show_job(Arguments arguments) {
    using namespace show_job;
    const Result<Invocation> invocation = parse_flags<Invocation>(synopsis, {}, arguments);
    if (!invocation) return console.fail_bare(invocation.error());
    const Result<> shown = show(*invocation);
    return shown ? conclude(console, shown) : console.fail(shown.error());
}

}  // namespace berth::cli
