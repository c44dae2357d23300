#include "shepherd/steps.h"

#include <algorithm>
#include <climits>
#include <csignal>

#include "api/convert.h"
#include "shepherd/descendants.h"
#include "shepherd/step/runner.h"

namespace berth {

void Steps::obey(const proto::StepOrder& order) {
    Step step = decoded<Step>(order.step());
    if (order.ends_job()) last_step_ = step.id;
    bool is_known = false;
    for (const std::string& node : assignment_.nodes) {
        const Key key{step.id, node};
        const auto runner = runners_.find(key);
        if (ended_.contains(key)) unreported_.insert(key);
        is_known = is_known || ended_.contains(key) || runner != runners_.end();
        // Its srun may have gone because the job is being stopped, and that must not cut KillWait short.
        if (runner != runners_.end() && step.state == JobState::Completing && !halt_)
            halt(runner->second, {JobState::Cancelled, true});
    }
    if (!is_known) ordered_[step.id] = std::move(step);
}

void Steps::halt_all(Halt halt) {
    halt_ = halt;
    for (auto& [key, runner] : runners_) this->halt(runner, halt);
}

void Steps::halt(Runner& runner, Halt how) const {
    if (runner.halt && (runner.halt->at_once || !how.at_once)) return;
    runner.halt = Halt{runner.halt.value_or(how).why, how.at_once};
    runner.deadline.reset();
    runner.kill_at = Clock::now() + (how.at_once ? 0s : assignment_.kill_wait) + time_to_tidy_up;
    runner.leash.send({.halt = *runner.halt});
}

void Steps::signal(int number, std::optional<StepId> only) const {
    for (const auto& [key, runner] : runners_) {
        if (!only || key.first == *only) runner.leash.send({.kind = Tug::Kind::Signal, .signal = number});
    }
}

void Steps::set_suspended(bool is_suspended) {
    const Moment now = Clock::now();
    for (auto& [key, runner] : runners_) {
        signal_descendants(runner.process.pid, is_suspended ? SIGSTOP : SIGCONT);
        if (runner.deadline && suspended_since_) *runner.deadline += now - *suspended_since_;
    }
    suspended_since_ = is_suspended ? Due{now} : std::nullopt;
}

Verdict<> Steps::admit(const proto::Attach& attach, const Fd& caller) const {
    const Key key{StepId{attach.has_tasks() ? attach.tasks() : attach.usage()}, attach.node()};
    if (ended_.contains(key)) return refuse(Denial::AlreadyDone, "the step has ended on " + attach.node());
    const auto runner = runners_.find(key);
    const Tug tug{.kind = attach.has_tasks() ? Tug::Kind::Srun : Tug::Kind::Usage};
    if (runner == runners_.end() || !runner->second.leash.send(tug, caller.get()))
        return refuse(Denial::NotYet, "the step is not running on " + attach.node());
    return {};
}

bool Steps::note(const Death& death) {
    const auto found = std::ranges::find(runners_, death.pid, [](const auto& each) { return each.second.process.pid; });
    if (found == runners_.end()) return false;
    const auto& [key, runner] = *found;
    std::optional<Ending> ending = runner.leash.last_word();
    if (!ending) {
        const std::string cause = read_all(runner.process.failure.get(), PIPE_BUF).value_or("");
        ending = {.time = wall_clock(),
                  .outcome = runner.halt ? outcome_of(*runner.halt) : JobState::Failed,
                  .exit = death.exit,
                  .explanation = cause.empty() ? "the process that ran its tasks was killed" : cause};
    }
    end(key, *ending);
    runners_.erase(found);
    return true;
}

void Steps::tend() {
    if (suspended_since_ && !halt_) return;
    for (const auto& [id, step] : std::exchange(ordered_, {})) {
        for (std::uint32_t place = 0; place < step.shares.size(); ++place) {
            if (std::ranges::count(assignment_.nodes, step.shares[place].node) > 0) start(step, place);
        }
    }
    for (auto& [key, runner] : runners_) {
        if (has_come(runner.deadline)) halt(runner, {JobState::Timeout});
        if (!has_come(runner.kill_at)) continue;
        runner.kill_at.reset();
        signal_descendants(runner.process.pid, SIGKILL);
        ::kill(runner.process.pid, SIGKILL);
    }
}

Due Steps::next_due() const {
    if (suspended_since_ && !halt_) return std::nullopt;
    Due due;
    for (const auto& [key, runner] : runners_) due = earliest({due, runner.deadline, runner.kill_at});
    return due;
}

void Steps::start(const Step& step, std::uint32_t place) {
    const Key key{step.id, step.shares[place].node};
    if (halt_ || step.state == JobState::Completing)
        return end(key, {.time = wall_clock(), .outcome = JobState::Cancelled});
    const auto started = [&]() -> Result<Runner> {
        auto [held, worn] = BERTH_TRY(Leash::make());
        const auto run = [&](Fd socket) { return run_step(assignment_, step, place, Leash{std::move(socket)}); };
        return Runner{BERTH_TRY(fork_as_owner(assignment_, key.second, run, worn.get())), std::move(held),
                      step.time_limit < unlimited ? Due{step.started + step.time_limit} : std::nullopt};
    };
    if (Result<Runner> runner = started()) {
        runners_.emplace(key, std::move(*runner));
    } else {
        end(key,
            {.time = wall_clock(), .outcome = JobState::Failed, .exit = {1}, .explanation = runner.error().message});
    }
}

void Steps::end(const Key& key, const Ending& ending) {
    ended_[key] = ending;
    unreported_.insert(key);
}

std::vector<pid_t> Steps::runners() const {
    std::vector<pid_t> pids;
    pids.reserve(runners_.size());
    for (const auto& [key, runner] : runners_) pids.push_back(runner.process.pid);
    return pids;
}

bool Steps::have_ended_job() const {
    return last_step_ && !ordered_.contains(*last_step_) &&
           std::ranges::none_of(runners_, [&](const auto& each) { return each.first.first == *last_step_; });
}

void Steps::report(proto::Marker& marker, bool is_final) {
    const auto add = [&](const Key& key) {
        proto::StepEnd& end = *marker.add_steps();
        end.set_step(std::to_underlying(key.first));
        end.set_node(key.second);
        encode(ended_.at(key), *end.mutable_ending());
    };
    if (is_final) {
        for (const auto& [key, ending] : ended_) add(key);
        return;
    }
    for (const Key& key : std::exchange(unreported_, {})) {
        if (key.first != last_step_) add(key);
    }
}

}  // namespace berth
