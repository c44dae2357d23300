#include "core/actions.h"

#include <csignal>

#include <fmt/core.h>

#include "base/text.h"
#include "core/conduct.h"
#include "core/dependencies.h"
#include "core/privacy.h"
#include "core/running.h"
#include "core/steps.h"
#include "core/update.h"
#include "core/waiting.h"

namespace berth {
namespace {

using Request = proto::ActOnJobs;

constexpr int most_failures_listed = 1000;
constexpr int jobs_per_turn = 1000;

/// An operator, or a coordinator of the job's account.
bool oversees(const State& state, const Caller& caller, const Job& job) {
    return caller.is_operator() || state.directory.coordinates(caller.user, job.request().account);
}

Verdict<> check_owner(const State& state, const Caller& caller, const Job& job) {
    if (caller.uid == job.owner().uid || oversees(state, caller, job)) return {};
    return refuse_stranger(state, job);
}

Verdict<> check_requeue(const Job& job) {
    if (may_requeue(job)) return {};
    if (!job.is_batch()) return refuse(Denial::Disabled, "only a batch job can be requeued");
    return refuse(Denial::Disabled,
                  fmt::format("the job may not be requeued; `scontrol update JobId={} Requeue=1` allows it", job.id));
}

Verdict<> cancel(State& state, const Caller& caller, Job& job) {
    if (job.state == JobState::Pending) {
        finish(state, job.id, {.time = state.now, .outcome = JobState::Cancelled, .cancelled_by = caller.uid},
               job.reason);
    } else if (!job.ending || will_run_again(job)) {
        stop(state, job, {.outcome = JobState::Cancelled, .cancelled_by = caller.uid});
    }
    return {};
}

Verdict<> relinquish(State& state, Job& job, ExitStatus exit) {
    if (job.is_batch()) return refuse(Denial::BadRequest, "a batch job ends with its script");
    if (!job.run) return refuse(Denial::StillPending);
    if (!job.ending)
        stop(state, job, {.outcome = exit == ExitStatus{} ? JobState::Completed : JobState::Failed, .exit = exit});
    return {};
}

Verdict<> deliver_signal(State& state, const Job& job, const Request::Signal& signal, std::optional<StepId> step = {}) {
    if (job.state == JobState::Pending) return refuse(Denial::NotYet, "only a job that has started can get a signal");
    if (signal.number() < 0 || signal.number() >= NSIG) return refuse(Denial::BadRequest, "there is no such signal");
    proto::SendSignal message;
    message.set_number(signal.number());
    message.set_to_descendants(signal.everything());
    message.set_to_script(!step && (signal.batch_shell() || signal.everything()));
    message.set_to_steps(step || !signal.batch_shell() || signal.everything());
    if (step) message.set_only_step(std::to_underlying(*step));
    if (!send_signal(state, job, message)) return refuse(Denial::Disabled, "a node of the job is not responding");
    return {};
}

/// Cancelling a script's own step kills the script, as in Slurm.
Verdict<> act_on_step(State& state, const Caller& caller, Job& job, const std::string& name, const Request& request) {
    Request::Signal signal = request.signal();
    if (name == "batch" && job.is_batch()) {
        signal.set_batch_shell(true);
        if (request.has_cancel()) signal.set_number(SIGKILL);
        return deliver_signal(state, job, signal);
    }
    const auto id = parse_number<std::uint32_t>(name);
    Step* const step = id ? find_step(job, StepId{*id}) : nullptr;
    if (step == nullptr) return refuse(Denial::InvalidJobId, "`squeue --steps` lists the steps that are running");
    if (request.has_signal()) return deliver_signal(state, job, signal, step->id);
    stop_step(state, job, *step, caller.uid);
    return {};
}

/// A running job keeps its hold for when it is requeued.
Verdict<> set_hold(State& state, const Caller& caller, Job& job, Hold hold) {
    if (job.hold == Hold::Admin && !caller.is_operator()) {
        if (hold != Hold::None) return {};
        return refuse(Denial::AccessDenied, "an admin holds the job, so only an operator can release it");
    }
    job.hold = hold;
    state.jobs.touch(job);
    if (job.state == JobState::Pending) review(state, job);
    return {};
}

Verdict<> requeue(State& state, const Caller& caller, Job& job, bool hold) {
    BERTH_TRY(check_requeue(job));
    if (job.state == JobState::Pending) return refuse(Denial::StillPending);
    stop(state, job, {.outcome = JobState::Requeued, .cancelled_by = caller.uid});
    return hold ? set_hold(state, caller, job, Hold::Requeue) : Verdict<>{};
}

Verdict<> set_suspended(State& state, const Caller& caller, Job& job, bool is_suspended) {
    if (!oversees(state, caller, job))
        return refuse(Denial::AccessDenied,
                      "only an operator, or its account's coordinator, may suspend or resume a job");
    if (job.state == JobState::Pending) return refuse(Denial::StillPending);
    if (job.state != (is_suspended ? JobState::Running : JobState::Suspended)) {
        return refuse(is_suspended ? Denial::NotRunning : Denial::NotSuspended);
    }
    job.state = is_suspended ? JobState::Suspended : JobState::Running;
    if (is_suspended)
        job.run->suspended_since = state.now;
    else
        job.run->suspended_for += state.now - *std::exchange(job.run->suspended_since, std::nullopt);
    revise(state, job);
    return {};
}

std::unexpected<Refusal> refuse_absent(const State& state, const JobRef& ref) {
    if (state.was_issued(ref.id))
        return refuse(Denial::AlreadyDone, fmt::format("`berth why {}` says how it ended", to_string(ref)));
    return refuse(Denial::InvalidJobId);
}

/// For a cancellation that takes several turns, between which jobs start. This way the end of an
/// earlier one lets none of them start, and the queue loses its last jobs far more cheaply than its first.
void put_latest_first(auto& jobs) {
    if (std::cmp_greater(jobs.size(), jobs_per_turn)) std::ranges::reverse(jobs);
}

/// Whether it rests on what might no longer be true in another turn: which jobs have ended, or have steps.
bool must_finish_at_once(const Request& request, const Pasts& pasts) {
    const auto names_step = [](const proto::JobRef& ref) { return !ref.step().empty(); };
    return !pasts.empty() || request.update().has_dependency() ||
           std::ranges::any_of(request.filter().jobs(), names_step);
}

}  // namespace

Action::Action(State& state, const Caller& caller, const Request& request, const Pasts& pasts)
    : state_{state},
      caller_{caller},
      request_{request},
      pasts_{pasts},
      filter_{request.filter(),
              request.filter().jobs().empty() ? sight_of(state, caller, state.site().privacy.jobs) : Sight{}},
      first_newcomer_{state.jobs.next_id()} {
    std::ranges::move(filter_.refs(), std::back_inserter(refs_));
    if (request.has_cancel()) put_latest_first(refs_);
    if (!request.has_cancel() && !request.has_signal()) return;
    for (const proto::JobRef& each : request.filter().jobs()) {
        const auto ref = decoded<JobRef>(each);
        for (const JobId id : state.jobs.named(ref)) steps_[id].insert(ref.step);
    }
}

std::optional<proto::Outcomes> Action::proceed() {
    const bool is_at_once = must_finish_at_once(request_, pasts_);
    for (int count = 0; count < jobs_per_turn || is_at_once; ++count) {
        if (found_.empty() && !refs_.empty()) {
            take_up(refs_.front());
            refs_.pop_front();
            if (found_.empty()) continue;
        }
        if (!found_.empty()) {
            act_on_record(found_.front());
            found_.pop_front();
        } else if (filter_.names_jobs() || !find_more()) {
            return std::move(outcomes_);
        }
    }
    return std::nullopt;
}

void Action::take_up(const JobRef& ref) {
    std::ranges::copy(state_.jobs.named(ref), std::back_inserter(found_));
    const bool has_revived = request_.has_requeue() && revive(ref);
    if (found_.empty() && !has_revived) note(to_string(ref), refuse_absent(state_, ref));
}

// Cancelling an array can split tasks off one that depends on it, so that goes on to new records.
bool Action::find_more() {
    if (unsearched_ != JobId{} && !request_.has_cancel()) return false;
    const JobId first = std::exchange(unsearched_, state_.jobs.next_id());
    for (const auto& [uid, owner] : state_.jobs.owners()) {
        const bool is_in_reach = uid == caller_.uid || caller_.is_operator() || filter_.names_users();
        if (is_in_reach && filter_.passes_user(uid, owner.name))
            found_.insert(found_.end(), owner.jobs.lower_bound(first), owner.jobs.end());
    }
    if (request_.has_cancel()) put_latest_first(found_);
    return !found_.empty();
}

void Action::note(std::string job, const Verdict<>& verdict) {
    if (verdict) {
        outcomes_.set_succeeded(outcomes_.succeeded() + 1);
    } else if (outcomes_.failures_size() < most_failures_listed) {
        proto::Outcomes::Failure& failure = *outcomes_.add_failures();
        failure.set_job(std::move(job));
        encode(verdict.error(), *failure.mutable_refusal());
    } else if (verdict.error().denial != Denial::AlreadyDone && verdict.error().denial != Denial::InvalidJobId) {
        outcomes_.set_unlisted_failures(outcomes_.unlisted_failures() + 1);
    }
}

void Action::act_on_record(JobId id) {
    Job* const job = state_.jobs.find(id);
    if (job == nullptr || job->submission() >= first_newcomer_ || !filter_.passes(*job)) return;
    if (const auto verdict = check_owner(state_, caller_, *job); !verdict) return note(display_id(*job), verdict);

    if (const auto steps = steps_.find(id); steps != steps_.end() && !steps->second.contains("")) {
        for (const std::string& step : steps->second)
            note(fmt::format("{}.{}", display_id(*job), step), act_on_step(state_, caller_, *job, step, request_));
        return;
    }

    const IndexSet tasks = job->is_range() ? filter_.tasks_of(*job) : IndexSet{};
    if (tasks.empty() || tasks == job->array->range) return act_on(*job);
    if (request_.has_cancel()) return act_on(state_.jobs.split(*job, tasks));
    // All else is refused to a job that waits, so the range can stay whole.
    if (!request_.has_hold() && !request_.has_release() && !request_.has_update())
        return note(to_string(JobRef{job->submission(), tasks}), apply(*job));
    for (const std::uint32_t task : tasks.to_vector()) {
        Job& part = split_task(state_, *job, task);
        review(state_, part);
        act_on(part);
    }
}

void Action::act_on(Job& job) {
    std::string name = display_id(job);
    note(std::move(name), apply(job));
}

Verdict<> Action::apply(Job& job) {
    switch (request_.action_case()) {
        case Request::kCancel: return cancel(state_, caller_, job);
        case Request::kSignal: return deliver_signal(state_, job, request_.signal());
        case Request::kHold: {
            const bool is_owners =
                request_.hold().as_user() || caller_.uid == job.owner().uid || !caller_.is_operator();
            return set_hold(state_, caller_, job, is_owners ? Hold::User : Hold::Admin);
        }
        case Request::kRelease: return set_hold(state_, caller_, job, Hold::None);
        case Request::kRequeue: return requeue(state_, caller_, job, request_.requeue().hold());
        case Request::kSuspend: return set_suspended(state_, caller_, job, true);
        case Request::kResume: return set_suspended(state_, caller_, job, false);
        case Request::kUpdate: return update_job(state_, caller_, job, request_.update(), pasts_);
        case Request::kRelinquish: return relinquish(state_, job, decoded<ExitStatus>(request_.relinquish().exit()));
        case Request::ACTION_NOT_SET: break;
    }
    return refuse(Denial::BadRequest, "the request names no action that this version knows");
}

/// Brings back the jobs that ended lately. Returns whether there were any.
bool Action::revive(const JobRef& ref) {
    bool has_any = false;
    for (const Job& job : pasts_.at(to_string(ref)).jobs) {
        // A leader that is deposed, and has yet to notice, may read of its successor's jobs.
        if (job.id >= state_.jobs.next_id()) continue;
        const bool is_recent = job.ending->time + state_.site().min_job_age >= state_.now;
        if (!is_recent || job.is_range() || state_.jobs.find(job.id) != nullptr || !filter_.passes(job)) continue;
        has_any = true;
        note(display_id(job), revive(job));
    }
    return has_any;
}

Verdict<> Action::revive(const Job& ended) {
    BERTH_TRY(check_owner(state_, caller_, ended));
    BERTH_TRY(check_requeue(ended));
    BERTH_TRY(check_access(state_, ended.owner().uid));
    if (ended.staging)
        return refuse(Denial::Disabled, "a job that stages files must be submitted again, to be staged again");
    const bool revives_array = ended.array && state_.jobs.array(ended.submission()) == nullptr;
    Job next = next_attempt(state_, ended);
    if (request_.requeue().hold() && next.hold != Hold::Admin) next.hold = Hold::Requeue;
    join_queue(state_, std::move(next), pasts_);
    if (!ended.array) return {};

    Past& others = state_.jobs.array(ended.submission())->ended;
    if (revives_array) others = pasts_.at(to_string(JobRef{ended.submission()}));
    others.jobs.clear();
    others.remove_task(*ended.array->task);
    return {};
}

std::vector<JobRef> pasts_needed(const State& state, const Request& request, const Pasts& pasts) {
    if (request.has_update()) return ended_targets(state, request.update().dependency());
    if (!request.has_requeue()) return {};
    std::vector<JobRef> refs = JobFilter{request.filter()}.refs();
    for (const auto& [name, past] : pasts) {
        if (!past.jobs.empty() && state.jobs.array(past.jobs.front().submission()) == nullptr)
            refs.push_back({past.jobs.front().submission()});
        for (const Job& job : past.jobs) {
            if (job.dependency) std::ranges::copy(ended_targets(state, *job.dependency), std::back_inserter(refs));
        }
    }
    return refs;
}

}  // namespace berth
