#include "core/advice.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "api/convert.h"
#include "core/admission.h"
#include "core/headcount.h"
#include "core/privacy.h"
#include "core/routing.h"
#include "core/waiting.h"
#include "syntax/duration.h"

namespace berth {
namespace {

/// Each trial may cost a whole plan.
constexpr std::size_t most_alternatives = 8;

/// A job that is changed keeps its age and its id. One that is submitted again goes to the back.
enum class Way : std::uint8_t { Either, Update };

/// Takes a job out of the queue for as long as others stand in for it.
class Trials {
public:
    Trials(State& state, const Job& job) : state_{state}, job_{job} {
        const Queue::Waiting* const waiting = state.planner().queue().find(job.id);
        if (waiting != nullptr) options_.assign(waiting->options.begin(), waiting->options.end());
        state.planner().withdraw(job.id);
        count_submitted(*state.layout, *job.spec, -std::int64_t{task_count(job)});
    }
    Trials(const Trials&) = delete;
    ~Trials() {
        count_submitted(*state_.layout, *job_.spec, task_count(job_));
        if (!options_.empty()) state_.planner().enqueue(job_.id, job_.accruing.value_or(state_.now), options_);
    }

    /// The time limit that it would get, if its owner could ask for this and it would be the next job to start.
    std::optional<Duration> starts(JobRequest request, Way way) const {
        if (state_.planner().effort() > most_effort_) return std::nullopt;
        const std::int32_t nice = std::exchange(request.nice, 0);
        Verdict<JobSpec> spec = admit_request(state_, std::move(request), job_.owner(), {job_.owner(), Role::User});
        if (!spec || !check_room_to_submit(*state_.layout, *spec, task_count(job_))) return std::nullopt;
        spec->request.nice = nice;
        Job trial = job_;
        if (way == Way::Either)
            trial = {
                .id = state_.jobs.next_id(), .submitted = state_.now, .eligible = state_.now, .accruing = state_.now};
        trial.spec = pack(std::move(*spec));
        trial.time_limit =
            route_of(*state_.layout, *trial.spec, *first_partition(state_.site(), trial.request())).time_limit;
        foresee(state_, trial);
        const auto options = options_of(*state_.layout, trial, state_.now);
        if (!options) return std::nullopt;

        Planner& planner = state_.planner();
        planner.enqueue(trial.id, trial.accruing.value_or(state_.now), *options);
        const std::optional<Planner::Start> start = planner.next_start(state_.now, most_effort_);
        planner.withdraw(trial.id);
        return start && start->job == trial.id ? std::optional{start->limit} : std::nullopt;
    }

private:
    State& state_;
    const Job& job_;
    std::vector<Option> options_;
    // Only a very large queue runs out of it, and then gets less advice.
    const Planner::Effort most_effort_ = state_.planner().effort() + 1'000'000;
};

std::string sentence(const Job& job, Way way, std::string_view option, std::string_view change) {
    // An array's own id would take in the tasks that run.
    const std::string id =
        job.is_range() ? fmt::format("{}_[{}]", job.submission(), job.array->range.to_string()) : display_id(job);
    const std::string command = fmt::format("`scontrol update JobId={} {}`", id, change);
    if (way == Way::Either) return fmt::format("With {} it starts now: {}.", option, command);
    return fmt::format("With {} it starts now, if it keeps its place in line: {}.", option, command);
}

/// Whether a job could be no longer than this whatever else ran.
bool is_a_cap(State& state, const Job& job, Duration limit) {
    JobSpec longer = *job.spec;
    longer.request.time_limit = limit + 1min;
    longer.request.min_time.reset();
    return std::ranges::none_of(routes_of(*state.layout, longer),
                                [&](const Route& route) { return could_run(*state.layout, longer, route); });
}

/// In whole minutes, as limits are.
std::optional<Duration> longest_limit(State& state, const Job& job, const Trials& trials, Way way) {
    const auto starts_with = [&](std::int64_t minutes) {
        JobRequest request = job.request();
        request.time_limit = minutes * 1min;
        return trials.starts(std::move(request), way).has_value();
    };
    std::int64_t good = std::max<std::int64_t>(1, job.request().min_time.value_or(0s) / 1min);
    std::int64_t too_long = job.time_limit / 1min;
    if (good >= too_long || !starts_with(good)) return std::nullopt;
    const std::int64_t shortest = good;
    while (too_long - good > 1) {
        const std::int64_t middle = std::min(good * 16, good + (too_long - good) / 2);
        (starts_with(middle) ? good : too_long) = middle;
    }
    // A gap shrinks, so a minute is held back for the advice to be read and followed.
    if (!is_a_cap(state, job, good * 1min)) --good;
    return good < shortest ? std::nullopt : std::optional{good * 1min};
}

struct Alternative {
    std::string option;
    std::string change;
    JobRequest request;
};

std::vector<Alternative> alternatives_to(State& state, const Job& job) {
    std::vector<Alternative> all;
    const auto offer = [&](std::string JobRequest::* member, std::string_view option, std::string_view key,
                           auto&& values) {
        for (const std::string& value : values | std::views::take(most_alternatives)) {
            if (value == job.request().*member) continue;
            all.emplace_back(fmt::format("--{}={}", option, value), fmt::format("{}={}", key, value), job.request());
            all.back().request.*member = value;
        }
    };
    if (const auto partition = first_partition(state.site(), job.request()))
        offer(&JobRequest::qos, "qos", "QOS", state.layout->payer(*job.spec, *partition).allowed_qos);
    std::vector<std::string> partitions;
    for (const Partition& partition : state.site().partitions) {
        if (!partition.hidden && !hides_nodes(state.site()) && may_use(partition, job.owner()))
            partitions.push_back(partition.name);
    }
    offer(&JobRequest::partitions, "partition", "Partition", partitions);
    return all;
}

}  // namespace

std::vector<std::string> ways_to_start(State& state, const Job& job) {
    std::vector<std::string> advice;
    const bool is_free = job.eligible.value_or(Time::max()) <= state.now && job.reason != Reason::JobArrayTaskLimit;
    if (!is_free || state.claims.contains(job.id)) return advice;

    const Trials trials{state, job};
    // Room may have come since the last job was started.
    if (trials.starts(job.request(), Way::Update)) return {"It is about to start."};
    for (const Way way : {Way::Either, Way::Update}) {
        const std::optional<Duration> limit = longest_limit(state, job, trials, way);
        if (!limit) continue;
        const std::string time = format_duration(*limit);
        advice.push_back(sentence(job, way, fmt::format("--time={} or less", time), "TimeLimit=" + time));
        break;
    }
    for (const auto& [option, change, request] : alternatives_to(state, job)) {
        const std::optional<Duration> limit = trials.starts(request, Way::Update);
        if (!limit) continue;
        // A job that names no time gets that of its QOS and its partition.
        const std::string cost =
            *limit < job.time_limit ? fmt::format(", and so a limit of {},", format_duration(*limit)) : "";
        advice.push_back(
            sentence(job, trials.starts(request, Way::Either) ? Way::Either : Way::Update, option + cost, change));
    }
    return advice;
}

}  // namespace berth
