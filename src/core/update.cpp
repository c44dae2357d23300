#include "core/update.h"

#include <fmt/core.h>

#include "core/admission.h"
#include "core/dependencies.h"
#include "core/headcount.h"
#include "core/oversight.h"
#include "core/routing.h"
#include "core/running.h"
#include "core/waiting.h"
#include "syntax/duration.h"

namespace berth {
namespace {

using Update = proto::ActOnJobs::Update;

Verdict<std::pair<JobRequest, JobFiles>> merged(const Job& job, const Update& update) {
    proto::JobRequest message;
    encode(job.request(), message);
    proto::ResourceRequest& resources = *message.mutable_resources();
    const proto::ResourceRequest& wanted = update.changes().resources();
    if (wanted.has_memory_per_node() || wanted.has_memory_per_cpu() || wanted.has_memory_per_gpu()) {
        resources.clear_memory_per_node();
        resources.clear_memory_per_cpu();
        resources.clear_memory_per_gpu();
    }
    message.MergeFrom(update.changes());
    message.set_kind(std::to_underlying(job.request().kind));
    message.set_app(job.request().app);

    proto::JobFiles files;
    encode(*job.files, files);
    files.MergeFrom(update.files());
    if (message.ByteSizeLong() + files.ByteSizeLong() > max_request_bytes) {
        return refuse(Denial::TooLarge, fmt::format("a job's options may take {} bytes at most", max_request_bytes));
    }
    return std::pair{decoded<JobRequest>(message), decoded<JobFiles>(files)};
}

Verdict<std::optional<Duration>> new_time_limit(const State& state, const Job& job, const Update& update) {
    const auto bounded = [](std::int64_t seconds) { return std::clamp(Duration{seconds}, -unlimited, unlimited); };
    std::optional<Duration> limit;
    if (update.changes().has_time_limit()) limit = bounded(update.changes().time_limit());
    if (update.has_time_limit_change()) {
        if (job.time_limit == unlimited)
            return refuse(Denial::InvalidTimeLimit, "the job has no limit to add to or take from");
        limit = job.time_limit + bounded(update.time_limit_change());
    }
    if (update.has_end_time()) {
        if (!job.run) return refuse(Denial::NotRunning, "only a running job has an end time; set TimeLimit instead");
        const Time end = std::min(Time{Duration{update.end_time()}}, state.now + unlimited);
        if (end < state.now) return refuse(Denial::InvalidTimeLimit, "that end time has passed");
        limit = std::max(1s, job.elapsed(state.now) + (end - state.now));
    }
    if (limit && *limit <= 0s) return refuse(Denial::InvalidTimeLimit, "a time limit must be positive");
    return limit ? std::optional{std::min(*limit, unlimited)} : std::nullopt;
}

/// The owner of an app may have it run longer, if they could have asked for that and it delays no one.
Verdict<> check_extension(State& state, const Job& job, Duration limit) {
    const auto partition = state.site().find_partition(job.run->partition);
    if (job.request().app.empty() || !partition)
        return refuse(Denial::AccessDenied, "only an operator may lengthen a running job");
    BERTH_TRY(check_app_time(state.site(), job.request().app, limit));
    JobSpec longer = *job.spec;
    longer.request.time_limit = limit;
    const Route route = route_of(*state.layout, longer, *partition);
    if (!could_run(*state.layout, longer, route))
        return refuse(Denial::InvalidTimeLimit, "its partition or your limits allow no job so long");

    const Ask more{route.payer, state.planner().tenancy(job.id).held, limit - job.time_limit};
    for (const Rule& rule : route.payer.rules) {
        const Measure measure = info_of(rule.limit.kind).measure;
        if ((measure == Measure::RunningMinutes || measure == Measure::UsedMinutes) && breach_of(rule, more, state.now))
            return refuse(Denial::InvalidTimeLimit,
                          fmt::format("{} has too few minutes left; see `show_job`", rule.holdings->owner));
    }

    state.planner().full_plan(state.now);
    const Booking& held = state.planner().holding(job.id);
    const Time wanted = held.when.until + (limit - job.time_limit);
    if (const Time latest = state.planner().calendar().latest_end(held, wanted); latest < wanted) {
        return refuse(
            Denial::NodesBusy,
            fmt::format("its node is promised to a waiting job or a reservation, so it can have {} more at most",
                        format_duration(latest - held.when.until)));
    }
    return {};
}

/// Whether two requests differ only in what may change while a job runs.
bool differ_only_in_labels(JobRequest before, const JobRequest& after) {
    const auto labels = [](auto& request) {
        return std::tie(request.name, request.comment, request.wckey, request.mail_user, request.mail_types,
                        request.requeue, request.nice, request.time_limit);
    };
    labels(before) = labels(after);
    return before == after;
}

Verdict<JobSpec> updated_spec(State& state, const Caller& caller, const Job& job, JobRequest request) {
    const bool is_admin = caller.is_operator();
    if (request.nice < job.request().nice && !is_admin)
        return refuse(Denial::AccessDenied, "only an operator may lower a job's nice value");
    BERTH_TRY(check_job_name(request.name));
    const bool is_relabelled = differ_only_in_labels(job.request(), request);
    if (job.run && !is_relabelled)
        return refuse(Denial::NotPending, "a job that has started keeps its partition and resources");
    if (is_relabelled && (job.run || request.time_limit == job.request().time_limit)) {
        return JobSpec{std::move(request), job.owner(), job.spec->demand};
    }
    // A negative nice that an admin gave is no bar to the owner's later changes.
    const std::int32_t nice = std::exchange(request.nice, 0);
    JobSpec spec = BERTH_TRY(admit_request(state, std::move(request), job.owner(), caller));
    spec.request.nice = nice;
    return spec;
}

/// Moves the job to the counts of its new terms, if a new account, QOS or partition has room.
Verdict<> count_anew(Layout& layout, const Job& job, const JobSpec& spec) {
    const auto payers = [](const JobRequest& each) { return std::tie(each.account, each.qos, each.partitions); };
    const std::int64_t tasks = task_count(job);
    count_submitted(layout, *job.spec, -tasks);
    Verdict<> room =
        payers(job.request()) == payers(spec.request) ? Verdict<>{} : check_room_to_submit(layout, spec, tasks);
    count_submitted(layout, room ? spec : *job.spec, tasks);
    return room;
}

void set_throttle(State& state, JobId array, std::uint32_t throttle) {
    for (const JobId id : state.jobs.named({array})) {
        Job& record = *state.jobs.find(id);
        record.array->throttle = throttle;
        state.jobs.touch(record);
        state.to_review.push_back(id);
    }
}

}  // namespace

Verdict<> update_job(State& state, const Caller& caller, Job& job, const Update& update, const Pasts& pasts) {
    if (job.state == JobState::Completing) return refuse(Denial::AlreadyDone);
    if (update.has_priority() && !caller.is_operator())
        return refuse(Denial::AccessDenied, "only an operator may set a priority; Nice lowers a job's");
    if (update.has_throttle() && !job.array) return refuse(Denial::InvalidArray, "the job is not part of an array");
    if (update.has_dependency() && job.run) return refuse(Denial::NotPending);

    auto [request, files] = BERTH_TRY(merged(job, update));
    if (job.is_transfer() && (files != *job.files || request.resources != job.request().resources ||
                              request.partitions != job.request().partitions))
        return refuse(Denial::Disabled, "a transfer keeps its files, its partition and its resources");
    // Whoever chooses a job's files can write as its owner, and %x puts its name in them.
    const bool is_renamed = request.name != job.request().name;
    if ((files != *job.files || is_renamed) && caller.uid != job.owner().uid && caller.role != Role::Owner)
        return refuse(Denial::AccessDenied, "only a job's owner or root may change its name or its files");
    if (job.run && files != *job.files) return refuse(Denial::NotPending, "a job that has started keeps its files");
    // Slurm makes a requeued job wait, so scripts follow a requeue with StartTime=now. Here it may be running by then.
    if (job.run && job.restarts > 0 && request.begin <= state.now) request.begin = job.request().begin;
    const std::optional<Duration> limit = BERTH_TRY(new_time_limit(state, job, update));
    if (limit) request.time_limit = limit;
    if (job.run && limit > job.time_limit && !caller.is_operator()) BERTH_TRY(check_extension(state, job, *limit));
    JobSpec spec = BERTH_TRY(updated_spec(state, caller, job, std::move(request)));
    Boxed<Dependency> dependency = BERTH_TRY(admit_dependency(state, update.dependency(), pasts));
    const auto is_own_stage = [&](const Condition& each) {
        return job.staging && !job.is_transfer() && (each.job == job.staging->in || each.job == job.staging->out);
    };
    if (dependency &&
        (is_circular(state, job, *dependency) || std::ranges::any_of(dependency->conditions, is_own_stage)))
        return refuse(Denial::CircularDependency, "the job would wait for itself");

    BERTH_TRY(count_anew(*state.layout, job, spec));

    // The room that it has made may not be what it now asks for.
    state.claims.erase(job.id);
    if (is_renamed) leave_namesakes(state, job);
    state.jobs.revise(job, std::move(spec));
    if (update.has_files()) state.jobs.revise(job, std::move(files));
    if (update.has_dependency()) {
        job.dependency = std::move(dependency);
        judge_dependency(state, job, pasts);
    } else if (is_renamed) {
        watch(state, job);
    }
    if (update.has_priority()) {
        job.hold = update.priority() == 0 ? Hold::Admin : Hold::None;
        job.priority = update.priority();
        job.priority_is_fixed = update.priority() > 0;
    }
    if (update.has_throttle() && job.array->throttle != update.throttle())
        set_throttle(state, job.submission(), update.throttle());

    state.jobs.touch(job);
    if (!job.run) {
        job.likely_run = 0s;
        review(state, job);
    } else if (limit) {
        job.time_limit = *limit;
        revise(state, job);
    } else {
        set_running_alarm(state, job);
    }
    return {};
}

}  // namespace berth
