#include "sim/replay.h"

#include <queue>

#include <fmt/core.h>

#include "api/attempt.h"
#include "core/cluster.h"
#include "core/outlook.h"
#include "sim/submitter.h"
#include "sim/waiting_jobs.h"

namespace berth::sim {
namespace {

constexpr AgentId agent{1};
/// How long a cluster with nothing running or to come is given to start what waits, as a spent budget may return.
constexpr Duration idle_patience = std::chrono::days{32};
constexpr std::size_t instants_between_reports = 64;
constexpr std::size_t most_outlooks = 20'000;

/// The end that a running job is heading for.
struct Departure {
    Time time;
    Attempt attempt;

    auto operator<=>(const Departure&) const = default;
};

class Replay {
public:
    Replay(const Trace& trace, const Machine& machine, bool takes_outlooks)
        : trace_{trace},
          machine_{machine},
          submitter_{trace, machine},
          now_{trace.jobs.front().submitted},
          last_event_{now_},
          cluster_{now_, {.has_store = false}, machine.site, {}},
          schedule_{std::vector<std::optional<Slot>>(trace.jobs.size()), trace.dropped} {
        if (takes_outlooks) schedule_.outlooks.emplace();
        cluster_.apply(now_, AgentArrived{agent, {.speaks_for_root = true}});
        AgentSpoke hello{agent};
        hello.message.mutable_hello();
        cluster_.apply(now_, std::move(hello));
    }

    Schedule run(const Watcher& watcher) && {
        for (std::size_t instant = 0; advance(); ++instant) {
            for (; !departures_.empty() && departures_.top().time == now_; departures_.pop()) end(departures_.top());
            const std::size_t accepted = places_.size();
            while (arrived_ < trace_.jobs.size() && trace_.jobs[arrived_].submitted == now_) submit(arrived_++);
            do {
                for (const Outgoing& outgoing : cluster_.settle(now_).messages) hear(outgoing.message);
            } while (cluster_.next_due() == now_);
            for (std::size_t next = accepted; schedule_.outlooks && next < places_.size(); ++next) take_outlook(next);
            if (watcher && instant % instants_between_reports == 0)
                watcher(arrived_ - cluster_.state().jobs.task_count());
        }
        drop_waiting();
        return std::move(schedule_);
    }

private:
    /// Moves the clock to the next instant at which anything happens, if there is one.
    bool advance() {
        std::optional<Time> next;
        if (arrived_ < trace_.jobs.size()) next = trace_.jobs[arrived_].submitted;
        if (!departures_.empty()) next = std::min(next.value_or(Time::max()), departures_.top().time);
        const Time due = cluster_.next_due().value_or(Time::max());
        if (!next && (cluster_.state().jobs.task_count() == 0 || due > last_event_ + idle_patience)) return false;
        now_ = std::max(now_, std::min(due, next.value_or(due)));
        if (now_ == next) last_event_ = now_;
        return true;
    }

    /// A job's place in the trace is the number of its channel.
    void submit(std::size_t place) {
        const TraceJob& job = trace_.jobs[place];
        if (machine_.is_pool() && job.processors > machine_.processors)
            return schedule_.dropped.add("larger than the pool", job.number);
        AgentSpoke event{agent};
        event.message.mutable_relayed()->set_channel(place);
        submitter_.describe(job, *event.message.mutable_relayed());
        cluster_.apply(now_, std::move(event));
    }

    /// The state machine ignores the end of an attempt that was stopped sooner.
    void end(const Departure& departure) {
        const std::size_t place = place_of(departure.attempt.job);
        const TraceJob& job = trace_.jobs[place];
        const Duration ran = now_ - schedule_.slots[place]->when.from;
        const Job* const live = cluster_.state().jobs.find(departure.attempt.job);
        if (live != nullptr && live->restarts == departure.attempt.restarts && live->run && live->run->preemption)
            ++schedule_.preemptions;
        const bool is_cut = ran < job.run || ran == job.limit;
        AgentSpoke event{agent};
        proto::Ended& ended = *event.message.mutable_ended();
        departure.attempt.to(*ended.mutable_attempt());
        ended.mutable_ending()->set_time(now_.time_since_epoch().count());
        ended.mutable_ending()->set_outcome(std::to_underlying(is_cut ? JobState::Timeout : JobState::Completed));
        cluster_.apply(now_, std::move(event));
    }

    void hear(const proto::ToAgent& message) {
        if (message.has_answer()) take_answer(message.answer());
        if (message.has_launch()) start(message.launch().control());
        if (message.has_control() && message.control().has_stop()) stop(message.control());
    }

    void take_answer(const proto::Answer& answer) {
        reply_.ParseFromString(answer.reply());
        if (reply_.has_refusal()) {
            const auto refusal = decoded<Refusal>(reply_.refusal());
            return schedule_.dropped.add(fmt::format("refused: {}", to_string(refusal.denial)),
                                         trace_.jobs[answer.channel()].number, refusal.hint);
        }
        if (places_.empty()) first_id_ = reply_.accepted().job();
        places_.push_back(answer.channel());
    }

    void start(const proto::Control& control) {
        const Attempt attempt = Attempt::from(control.attempt());
        const std::size_t place = place_of(attempt.job);
        Time until = now_ + trace_.jobs[place].run;
        if (control.has_deadline()) until = std::min(until, Time{Duration{control.deadline()}});
        schedule_.slots[place] = {{now_, until}, cluster_.state().jobs.find(attempt.job)->run->held.cpus};
        departures_.push({until, attempt});
    }

    /// A job that is told to stop does so at once.
    void stop(const proto::Control& control) {
        const Attempt attempt = Attempt::from(control.attempt());
        schedule_.slots[place_of(attempt.job)]->when.until = now_;
        departures_.push({now_, attempt});
    }

    /// Of the job that was accepted after so many others.
    void take_outlook(std::size_t earlier) {
        const JobId job{static_cast<std::uint32_t>(first_id_ + earlier)};
        const State& state = cluster_.state();
        const bool is_sampled = earlier % (1 + trace_.jobs.size() / most_outlooks) == 0;
        if (!is_sampled || state.planner().queue().find(job) == nullptr || state.planner().block_of(job, 0, now_))
            return;
        const auto planned = planned_start(state, job, 0);
        const auto likely = likely_start(state, job, 0);
        if (planned && likely && is_foreseeable(planned->when.from, now_))
            schedule_.outlooks->emplace_back(places_[earlier], planned->when.from, *likely);
    }

    void drop_waiting() {
        if (cluster_.state().jobs.task_count() == 0) return;
        for (const auto& [id, reason] : waiting_jobs(cluster_, agent, now_)) {
            schedule_.slots[place_of(id)].reset();
            schedule_.dropped.add(fmt::format("never started: {}", to_string(reason)),
                                  trace_.jobs[place_of(id)].number);
        }
    }

    std::size_t place_of(JobId job) const { return places_[std::to_underlying(job) - first_id_]; }

    const Trace& trace_;
    const Machine& machine_;
    Submitter submitter_;
    Time now_;
    Time last_event_;
    Cluster cluster_;
    Schedule schedule_;
    std::size_t arrived_ = 0;
    std::priority_queue<Departure, std::vector<Departure>, std::greater<>> departures_;
    std::uint32_t first_id_ = 0;
    std::vector<std::uint32_t> places_;  // Of the accepted jobs, whose ids count up from the first.
    proto::Reply reply_;
};

}  // namespace

Schedule replay(const Trace& trace, const Machine& machine, bool takes_outlooks, const Watcher& watcher) {
    if (trace.jobs.empty()) return {.dropped = trace.dropped};
    return Replay{trace, machine, takes_outlooks}.run(watcher);
}

}  // namespace berth::sim
