#include "webapi/job_view.h"

#include <unistd.h>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/queries.h"
#include "cli/show_job/words.h"

namespace berth::webapi {
namespace {

constexpr std::size_t most_runs_in_an_id = 50;

/// A site need not account for GPUs, and then the request says.
std::int64_t gpus_of(const Job& job) {
    if (const std::int64_t tracked = gpus_in(cli::tres_of(job).gres); tracked > 0) return tracked;
    const ResourceRequest& asked = job.request().resources;
    const auto count = [](const Result<std::vector<Gres>>& gres) { return gres ? gpus_in(*gres) : 0; };
    return count(parse_gpus(asked.gpus)) + count(parse_gpus(asked.gpus_per_task)) * cli::tasks_of(job) +
           (count(parse_gres(asked.gres)) + count(parse_gpus(asked.gpus_per_node))) * cli::tres_of(job).nodes;
}

}  // namespace

Verdict<Job> find_job(Call& call) {
    const Result<JobRef> ref = parse_job_ref(call.id);
    if (!ref || !ref->step.empty())
        return refuse(Denial::InvalidJobId, "a job's id is as 12, or 12_4 for a task of an array");
    Verdict<std::vector<Job>> jobs = cli::list_jobs(call.client, {.jobs = {*ref}},
                                                    {.forecasts = true, .files = true, .shares = true, .hidden = true});
    if (!jobs && jobs.error().denial != Denial::InvalidJobId) return std::unexpected{jobs.error()};
    if (!jobs || jobs->empty()) jobs = BERTH_TRY(cli::recall_jobs(call.client, {*ref}));
    if (jobs->empty()) return refuse(Denial::InvalidJobId, fmt::format("there is no job {} that you may see", call.id));
    const auto named = std::ranges::find(*jobs, ref->id, &Job::id);
    return std::move(named == jobs->end() ? jobs->back() : *named);
}

Verdict<Job> find_own_job(Call& call) {
    Job job = BERTH_TRY(find_job(call));
    if (!is_mine(job)) return refuse(Denial::AccessDenied, fmt::format("job {} is not yours", call.id));
    return job;
}

bool is_mine(const Job& job) {
    static const Uid me{::getuid()};
    return job.owner().uid == me;
}

// An array's own id would take in the tasks that run.
std::string id_of(const Job& job) {
    if (!job.is_range()) return display_id(job);
    const IndexSet& tasks = job.array->range;
    return fmt::format("{}_[{}]", job.submission(),
                       tasks.runs().size() <= most_runs_in_an_id ? tasks.to_string()
                                                                 : fmt::format("{}-{}", tasks.front(), tasks.back()));
}

std::int64_t gpus_in(std::span<const Gres> gres) {
    std::int64_t typed = 0;
    std::int64_t untyped = 0;
    for (const Gres& each : gres) (each.type.empty() ? untyped : typed) += each.name == "gpu" ? each.count : 0;
    // Where both are counted, the one without a type is the total.
    return std::max(typed, untyped);
}

std::string_view name_of(AppKind kind) { return split(app_kind_names, '|').at(std::to_underlying(kind)); }

Json describe_job(const Job& job, const PortalRules& rules, Time now) {
    const JobRequest& request = job.request();
    const Tres& tres = cli::tres_of(job);
    const AppType* const app = rules.find_app(request.app);
    const std::optional<Time> start = job.run        ? std::optional{job.run->started}
                                      : job.forecast ? std::optional{job.forecast->start}
                                                     : std::nullopt;
    std::optional<Time> end;
    if (job.run && job.time_limit < unlimited) end = job.limit_reached(now);
    if (job.ending) end = job.ending->time;
    return {
        {"id", id_of(job)},
        {"label", cli::TaskListLimit{64}.id(job)},
        {"name", request.name},
        {"user", job.owner().user},
        {"is_mine", is_mine(job)},
        {"account", request.account},
        {"qos", request.qos},
        {"partition", job.partitions()},
        {"state", to_string(job.state)},
        {"reason", job.state == JobState::Pending ? cli::show_job::reason_in_words(job.reason) : ""},
        {"is_held", job.hold != Hold::None},
        {"submitted", to_json(job.submitted)},
        {"start", to_json(start)},
        {"end", to_json(end)},
        {"elapsed", job.elapsed(now).count()},
        {"time_limit", to_json(job.time_limit)},
        {"nodes", job.run ? job.run->node_list : ""},
        {"node_count", tres.nodes},
        {"cpus", tres.cpus},
        {"memory", tres.memory.count()},
        {"gpus", gpus_of(job)},
        {"exit_code", job.run && has_ended(job.state) ? Json(job.ending->exit.status()) : Json{}},
        {"app", request.app.empty() ? Json{} : Json(request.app)},
        {"app_kind", app != nullptr ? Json(name_of(app->kind)) : Json{}},
    };
}

}  // namespace berth::webapi
