#include "core/admission.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "core/account_admin.h"
#include "core/conduct.h"
#include "core/dependencies.h"
#include "core/diagnosis.h"
#include "core/headcount.h"
#include "core/mail.h"
#include "core/outlook.h"
#include "core/transfers.h"
#include "core/waiting.h"
#include "sched/named_resources.h"
#include "syntax/array.h"
#include "syntax/duration.h"

namespace berth {
namespace {

/// Leaves ids for every task of the arrays that are already accepted.
constexpr JobId last_submission{0xf0000000};

Verdict<> check_sizes(const proto::Submission& submission) {
    const auto check = [](std::size_t bytes, std::size_t most, std::string_view what) -> Verdict<> {
        if (bytes <= most) return {};
        return refuse(Denial::TooLarge, fmt::format("{} takes {} bytes, and the limit is {}", what, bytes, most));
    };
    BERTH_TRY(check(submission.payload().script().size(), max_script_bytes, "the script"));
    BERTH_TRY(check(submission.payload().environment().size(), max_environment_bytes, "the environment"));
    return check(submission.request().ByteSizeLong() + submission.files().ByteSizeLong(), max_request_bytes,
                 "the text of the options");
}

Verdict<> check_times(const JobRequest& request, Time now) {
    for (const auto& limit : {request.time_limit, request.min_time}) {
        if (limit && (*limit <= 0s || *limit > unlimited))
            return refuse(Denial::InvalidTimeLimit, "a time limit must be positive");
    }
    if (request.warning && (request.warning->lead < 0s || request.warning->lead > unlimited))
        return refuse(Denial::InvalidTimeLimit, "the time of --signal is out of range");
    if (request.time_limit && request.min_time > request.time_limit) {
        return refuse(Denial::InvalidTimeMin, "--time-min is longer than --time");
    }
    for (const auto& time : {request.begin, request.deadline}) {
        if (time && (*time < Time{} || *time > now + 100 * unlimited))
            return refuse(Denial::InvalidTimeLimit, "a date is out of range");
    }
    if (request.deadline && std::max(now, request.begin.value_or(now)) + least_time(request) > *request.deadline) {
        return refuse(Denial::InvalidTimeLimit, fmt::format("the job needs {}, so it could not end by its --deadline",
                                                            format_duration(least_time(request))));
    }
    return {};
}

/// Those that take jobs. Names the site's default in a request that has none.
Verdict<std::vector<PartitionIndex>> open_partitions(const Site& site, std::string& names) {
    std::vector<std::string> known;
    const auto list_known = [&] {
        for (const Partition& partition : site.partitions) {
            if (!partition.hidden) known.push_back(partition.name);
        }
    };
    std::vector<std::string> asked = split_list(names);
    if (asked.empty()) {
        const auto fallback = site.default_partition();
        if (!fallback) {
            list_known();
            return refuse(Denial::NoDefaultPartition,
                          "no partition is the default; choose with --partition from " + join(known, ", "));
        }
        asked.push_back(site[*fallback].name);
    }

    std::vector<PartitionIndex> open;
    std::vector<std::string> distinct;
    for (const std::string& name : asked) {
        const auto index = site.find_partition(name);
        if (!index) {
            list_known();
            return refuse(Denial::InvalidPartition, unknown_name("partition", name, known),
                          "invalid partition specified: " + name);
        }
        if (std::ranges::count(distinct, name) > 0) continue;
        distinct.push_back(name);
        if (site[*index].state == PartitionState::Up || site[*index].state == PartitionState::Down)
            open.push_back(*index);
    }
    names = join(distinct, ",");
    if (open.empty()) return refuse(Denial::PartitionClosed, fmt::format("an admin has closed {} to new jobs", names));
    // One that drains goes on starting the jobs that it has, so it must not get this one.
    std::erase_if(distinct, [&](const std::string& name) {
        return site[*site.find_partition(name)].state == PartitionState::Drain;
    });
    names = join(distinct, ",");
    return open;
}

/// Fills in a request's account and QOS, from the user's association in the first of its partitions.
void fill_in_terms(Layout& layout, const std::string& user, PartitionIndex partition, JobRequest& request) {
    const auto& users = layout.payers.directory().users;
    const auto known = users.find(user);
    request.account =
        request.account.empty() && known != users.end() ? known->second.default_account : to_lower(request.account);
    request.qos = request.qos.empty() ? layout.payers.of(user, request.account, "", partition).default_qos
                                      : to_lower(request.qos);
    if (request.qos.empty()) request.qos = "normal";
}

/// What the job comes to in the first partition that takes it.
Verdict<Demand> demand_in(Layout& layout, const JobSpec& spec, std::span<const PartitionIndex> partitions) {
    const EnforcePartitionLimits policy = layout.site.enforce_partition_limits;
    std::optional<Demand> demand;
    std::function<Refusal()> first_refusal;
    for (const PartitionIndex partition : partitions) {
        const Route route = route_of(layout, spec, partition);
        const std::optional<Bar> bar = bar_to(layout, spec, route);
        if (bar && (!is_limit(*bar) || policy != EnforcePartitionLimits::No)) {
            if (*bar != Bar::NoFit && policy == EnforcePartitionLimits::All)
                return std::unexpected{diagnose(layout, spec, partition, *bar)};
            if (!first_refusal) first_refusal = [&, partition, bar] { return diagnose(layout, spec, partition, *bar); };
        } else if (const auto breach =
                       route.payer.has(QosFlag::DenyOnLimit) ? breach_alone(route.ask()) : std::nullopt) {
            if (!first_refusal)
                first_refusal = [&, partition, breach] { return diagnose(layout, spec, partition, *breach); };
        } else if (!demand) {
            demand = route.shaped->demand;
        }
    }
    if (!demand) return std::unexpected{first_refusal()};
    return *demand;
}

Verdict<ArrayPart> admit_array(const Site& site, std::string_view text) {
    const auto array = parse_array(text);
    if (!array) return refuse(Denial::InvalidArray, array.error().cause());
    const IndexSet& tasks = array->tasks;
    if (tasks.back() >= site.max_array_size) {
        if (site.max_array_size == 0)
            return refuse(Denial::InvalidArray, "this cluster takes no arrays (MaxArraySize=0)");
        return refuse(Denial::InvalidArray,
                      fmt::format("the highest index is {}, one below MaxArraySize", site.max_array_size - 1));
    }
    const bool is_regular = tasks.runs().size() == 1 && tasks.size() > 1;
    return ArrayPart{.range = tasks,
                     .throttle = array->throttle,
                     .count = tasks.size(),
                     .min = tasks.front(),
                     .max = tasks.back(),
                     .step = is_regular ? tasks.runs().front().step : 1};
}

Verdict<Job> admit_job(State& state, const Caller& caller, const proto::Submission& submission, const Pasts& pasts) {
    BERTH_TRY(check_sizes(submission));
    const Uid owner = state.installation.owner;
    if (owner != Uid::Root && caller.uid != owner) {
        return refuse(Denial::AccessDenied, "this cluster runs jobs only for the user who started it");
    }
    if (submission.has_priority() && !caller.is_operator()) {
        return refuse(Denial::AccessDenied, "only an operator may set --priority; --nice lowers a job's");
    }

    enrol(state, caller.user);
    Job job{.id = state.jobs.next_id(), .submitted = state.now};
    job.spec =
        BERTH_TRY(state.layout->precedents.admit(caller, submission.request(), [&]() -> Verdict<Packed<JobSpec>> {
            return pack(BERTH_TRY(admit_request(state, decoded<JobRequest>(submission.request()), caller, caller)));
        }));
    auto files = decoded<JobFiles>(submission.files());
    files.append = files.append.value_or(state.site().append_output_by_default);
    if (const Result<> checked = job.is_transfer() ? check_copies(files.copies) : Result<>{}; !checked)
        return refuse(Denial::BadRequest, checked.error().message);
    job.files = pack(std::move(files));
    job.priority = submission.priority();
    job.priority_is_fixed = job.priority > 0;
    if (submission.hold() || (submission.has_priority() && job.priority == 0)) job.hold = Hold::User;
    if (!submission.array().empty()) {
        job.array = BERTH_TRY(admit_array(state.site(), submission.array()));
        job.array->array = job.id;
    }
    job.dependency = BERTH_TRY(admit_dependency(state, submission.dependency(), pasts));
    job.staging = staging_of(submission, job.id);

    BERTH_TRY(check_room_to_submit(*state.layout, *job.spec, task_count(job)));
    if (state.jobs.task_count() + task_count(job) > state.site().max_job_count) {
        return refuse(Denial::QueueFull, fmt::format("the cluster has {} unfinished jobs, and MaxJobCount is {}",
                                                     state.jobs.task_count(), state.site().max_job_count));
    }
    if (!state.room_in_store) {
        return refuse(Denial::QueueFull, "no job is accepted until the controller has room to store it: " +
                                             state.room_in_store.error().message);
    }
    if (job.id > last_submission) return refuse(Denial::QueueFull, "the cluster has used all of its job ids");
    return job;
}

/// The transfers of a job that has `staging`, in the order of their ids.
Verdict<std::vector<Job>> admit_stages(State& state, const Caller& caller, const proto::Submission& submission,
                                       const Job& job) {
    if (job.request().kind != JobKind::Batch) return refuse(Denial::BadRequest, "only a batch script can stage files");
    std::vector<Job> stages;
    for (const auto& [id, name, copies] : {std::tuple{job.staging->in, "stage-in", &submission.stage_in()},
                                           std::tuple{job.staging->out, "stage-out", &submission.stage_out()}}) {
        if (!id) continue;
        auto stage = admit_job(state, caller, stage_for(job, name, *copies, submission.payload().umask()), {});
        if (!stage) return refuse(stage.error().denial, fmt::format("#BERTH --{}: {}", name, stage.error().hint));
        stage->id = *id;
        stage->staging = job.staging;
        stage->staging->is_free = false;
        stages.push_back(std::move(*stage));
    }
    return stages;
}

void name_jobs(const proto::Submission& submission, JobId id, proto::Accepted& accepted) {
    accepted.set_job(std::to_underlying(id));
    const Boxed<Staging> staging = staging_of(submission, id);
    if (staging && staging->in) accepted.set_stage_in(std::to_underlying(*staging->in));
    if (staging && staging->out) accepted.set_stage_out(std::to_underlying(*staging->out));
}

/// Why a job that the site accepts could not run as things stand.
Refusal obstacle_to(Layout& layout, const Job& job) {
    for (const Route& route : routes_of(layout, *job.spec)) {
        if (auto obstacle = obstacle_in(layout, *job.spec, route)) return std::move(*obstacle);
    }
    return {Denial::PartitionClosed, fmt::format("{} starts no jobs at present", job.request().partitions)};
}

Verdict<> forecast(State& state, const Job& job, proto::Accepted& accepted) {
    const auto options = options_of(*state.layout, job, state.now);
    if (!options) return std::unexpected{obstacle_to(*state.layout, job)};
    state.planner().full_plan(state.now);

    const Time from = std::max(state.now, job.request().begin.value_or(state.now));
    for (const Option& option : *options) {
        const auto booking = state.planner().calendar().earliest_fit(*option.shape, from, option.limit);
        if (!booking || (accepted.has_forecast() && Time{Duration{accepted.forecast().start()}} <= booking->when.from))
            continue;
        encode(forecast_of(*booking, state.layout->inventory), *accepted.mutable_forecast());
        accepted.set_partition(state.site()[option.shape->partition].name);
        accepted.set_cpus(0);
        for (const Grant& grant : booking->placement) accepted.set_cpus(accepted.cpus() + grant.amounts.cpus);
    }
    if (!accepted.has_forecast())
        return refuse(Denial::NoSuchNodes,
                      "nodes that the job needs are down, drained or reserved; see `sinfo -R` and `sinfo -T`");
    return {};
}

}  // namespace

Verdict<> check_job_name(const std::string& name) {
    if (name.size() <= max_job_name_bytes) return {};
    return refuse(Denial::TooLarge, fmt::format("a job's name may take {} bytes at most", max_job_name_bytes));
}

Verdict<> check_app_time(const Site& site, const std::string& type, Duration limit) {
    const AppType* const app = site.portal.find_app(type);
    if (app == nullptr) return refuse(Denial::BadRequest, "the site has no such type of app");
    if (limit <= app->max_time) return {};
    return refuse(Denial::InvalidTimeLimit,
                  fmt::format("{} may run for {} at most", type, format_duration(app->max_time)));
}

Verdict<JobSpec> admit_request(State& state, JobRequest request, const Identity& owner, const Caller& by) {
    const Site& site = state.site();
    BERTH_TRY(check_job_name(request.name));
    if (request.nice < 0 && !by.is_operator())
        return refuse(Denial::InvalidNice, "only an operator may set a negative --nice");
    if (const Fence* const fence = state.layout->inventory.fences().find(request.reservation);
        fence && request.partitions.empty())
        request.partitions = fence->reservation.partition;
    BERTH_TRY(check_times(request, state.now));
    BERTH_TRY(steer(site, request));
    if (!request.app.empty()) BERTH_TRY(check_app_time(site, request.app, request.time_limit.value_or(unlimited)));
    const std::vector<PartitionIndex> partitions = BERTH_TRY(open_partitions(site, request.partitions));
    fill_in_terms(*state.layout, owner.user, partitions.front(), request);
    if (!request.batch_constraint.empty()) BERTH_TRY(resolve_constraint(request.batch_constraint, site));
    if (request.switch_wait) request.switch_wait = std::clamp(*request.switch_wait, 0s, site.max_switch_wait);
    if (request.kind != JobKind::Transfer)
        request.requeue = request.kind == JobKind::Batch && request.requeue.value_or(site.requeue_by_default);

    JobSpec spec{std::move(request), owner};
    spec.demand = BERTH_TRY(demand_in(*state.layout, spec, partitions));
    return spec;
}

std::vector<JobRef> pasts_needed(const State& state, const proto::Submit& submit) {
    return ended_targets(state, submit.submission().dependency());
}

Verdict<proto::Accepted> submit(State& state, const Caller& caller, const proto::Submit& submit, const Pasts& pasts) {
    proto::Accepted accepted;
    accepted.set_cluster(state.site().name);
    if (const auto earlier = state.receipts.find(caller.uid, submit.key())) {
        name_jobs(submit.submission(), *earlier, accepted);
        return accepted;
    }
    BERTH_TRY(check_access(state, caller.uid));
    const auto is_here = [&](const std::string& name) {
        return name == "all" || equals_ignoring_case(name, state.site().name);
    };
    if (!submit.clusters().empty() && std::ranges::none_of(submit.clusters(), is_here)) {
        return refuse(Denial::NotSupported,
                      fmt::format("--clusters can name only this cluster, {}", state.site().name));
    }

    Job admitted = BERTH_TRY(admit_job(state, caller, submit.submission(), pasts));
    if (!admitted.is_batch() && (admitted.array || (!submit.attend().holds_job() && !submit.test_only())))
        return refuse(Denial::BadRequest, "only a batch job can be an array, or be left to itself");
    if (admitted.is_batch() && submit.has_attend()) return refuse(Denial::BadRequest, "a batch job is held by nobody");
    std::vector<Job> stages;
    if (admitted.staging) stages = BERTH_TRY(admit_stages(state, caller, submit.submission(), admitted));
    name_jobs(submit.submission(), admitted.id, accepted);
    if (submit.test_only()) {
        BERTH_TRY(forecast(state, admitted, accepted));
        return accepted;
    }

    const Receipt receipt{state.jobs.take_id(), caller.uid, submit.key(), state.now};
    if (submit.has_key()) state.receipts.add(receipt);
    state.effects.changes.submissions.emplace_back(receipt, decoded<Payload>(submit.submission().payload()));
    // These go first, since an array may take ids for its tasks as it joins.
    for (Job& stage : stages) {
        state.effects.changes.submissions.emplace_back(Receipt{state.jobs.take_id(), caller.uid, 0, state.now},
                                                       Payload{.umask = submit.submission().payload().umask()});
        join_queue(state, std::move(stage), {});
    }
    const Job& job = join_queue(state, std::move(admitted), pasts);
    if ((job.reason >= Reason::PartitionDown && job.reason <= Reason::PartitionConfig) || is_limit_reason(job.reason)) {
        accepted.add_warnings("the job is accepted but cannot start: " + obstacle_to(*state.layout, job).hint);
    }
    if (auto warning = mail_warning(state.site(), job.request())) accepted.add_warnings(std::move(*warning));
    return accepted;
}

}  // namespace berth
