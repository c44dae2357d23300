/// seff: how well a job used what it asked for, and what to ask for next time.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/step.h"
#include "cli/flags.h"
#include "cli/live/usage.h"
#include "cli/queries.h"
#include "cli/seff/efficiency.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace seff {
namespace {

constexpr Console console{"seff"};
constexpr std::string_view error_lead = "seff: error: ";

std::string advice_for(std::span<const Job> jobs) {
    const auto suggestions = suggest(jobs);
    if (!suggestions) return {};
    const std::string_view subject = jobs.size() > 1 ? "the array's most demanding task" : "this job";
    if (suggestions->empty()) return fmt::format("\nThe request suits {}.\n", subject);
    std::string options;
    std::string reasons;
    for (const auto& [option, reason] : *suggestions) {
        options += " " + option;
        reasons += fmt::format("  {}: {}\n", option.substr(0, option.find('=')), reason);
    }
    return fmt::format("\nNext time{}:{}\n{}", jobs.size() > 1 ? fmt::format(", for {}", subject) : "", options,
                       reasons);
}

Result<> report(const StateDir& dir, Client& client, const std::string& id) {
    const auto ref = parse_job_ref(id);
    if (!ref || !ref->step.empty()) return fail("Job not found.", fmt::format("\"{}\" is not ID or ID_TASK", id));
    std::vector<Job> jobs = BERTH_TRY(or_fail(error_lead, recall_jobs(client, {*ref})));
    if (jobs.empty()) return fail("Job not found.", "`sacct` lists your jobs");
    add_script_steps(jobs);

    // An array's own id is also that of its last task.
    const auto named = std::ranges::find(jobs, ref->id, &Job::id);
    Job& job = named == jobs.end() ? jobs.back() : *named;
    const Time now = wall_clock();
    const bool is_running = job.run && !has_ended(job.state);
    const bool is_whole = !is_running || measure_running_steps(dir, job, now);
    print(describe(job, BERTH_TRY(or_fail(error_lead, ping(client))).cluster(), now));
    if (is_running) {
        print(is_whole ? "WARNING: The job is still running, so these are its figures so far.\n"
                       : "WARNING: Efficiency statistics may be misleading for RUNNING jobs.\n");
    }
    print(advice_for(jobs));
    return {};
}

Result<> run(Arguments arguments) {
    constexpr Synopsis synopsis{"seff", "JOB...",
                                "Says how well a job used what it held, and what to ask for next time.", true};
    const Invocation invocation = BERTH_TRY(parse_flags<Invocation>(synopsis, {}, arguments));
    if (invocation.is_answered) return {};
    if (invocation.operands.empty()) return fail("Usage: seff JOB...", "`sacct` lists your jobs");
    const StateDir dir = StateDir::find();
    Client client{dir};
    for (const std::string& id : invocation.operands) {
        if (&id != invocation.operands.data()) print("\n");
        BERTH_TRY(report(dir, client, id));
    }
    return {};
}

}  // namespace
}  // namespace seff

int run_seff(Arguments arguments) { return conclude(seff::console, seff::run(arguments)); }

}  // namespace berth::cli
