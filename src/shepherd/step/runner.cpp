#include "shepherd/step/runner.h"

#include <sys/prctl.h>

#include <csignal>

#include <fmt/core.h>

#include "shepherd/answer.h"
#include "shepherd/descendants.h"
#include "shepherd/moment.h"
#include "shepherd/notices.h"
#include "shepherd/step/tasks.h"

namespace berth {
namespace {

/// For srun to read the last output of a step that was stopped. That of any other waits for it.
constexpr auto time_to_read = 2s;
/// For what the tasks have left behind to die. What this user cannot kill then falls to the shepherd.
constexpr auto time_to_die = 2s;

class Runner {
public:
    Runner(const Assignment& assignment, const Step& step, std::uint32_t place, const Leash& leash, Fd signals)
        : assignment_{assignment}, step_{step}, place_{place}, leash_{leash}, signals_{std::move(signals)} {}

    Ending run() {
        while (!tasks_ && !halt_) turn();
        Ending ending = tasks_ ? see_through() : Ending{.outcome = outcome_of(*halt_)};
        ending.time = wall_clock();
        proto::FromTasks last;
        last.set_done(true);
        srun_.send(last);

        Due deadline;
        while (!srun_.is_delivered() && (!halt_ || (srun_.is_connected() && !has_come(deadline)))) {
            if (halt_ && !deadline) deadline = Clock::now() + time_to_read;
            turn(deadline);
        }
        return ending;
    }

private:
    Ending see_through() {
        const Duration between_samples = assignment_.rules.sample_interval;
        Due sample_at = between_samples > 0s ? Due{Clock::now() + between_samples} : std::nullopt;
        while (tasks_->is_any_running()) {
            turn(earliest({sample_at, kill_at_}));
            if (has_come(kill_at_)) kill();
            if (!has_come(sample_at)) continue;
            tasks_->sample();
            sample_at = Clock::now() + between_samples;
        }
        const std::optional<Halt> cut_short = halt_;

        if (PmixHelper* const pmix = tasks_->pmix()) pmix->finish();
        const Moment deadline = Clock::now() + time_to_die;
        while (tasks_->reap() && (tasks_->is_any_epilog_running() || !has_come(deadline))) {
            kill();
            turn(kill_at_);
        }
        Ending ending = tasks_->close();
        if (cut_short && !ending.memory_kill) ending.outcome = outcome_of(*cut_short);
        return ending;
    }

    /// Waits for anything to happen, and deals with it.
    void turn(Due due = std::nullopt) {
        srun_.write();
        PmixHelper* const pmix = tasks_ ? tasks_->pmix() : nullptr;
        std::vector<pollfd> sources{{leash_.descriptor(), POLLIN},
                                    {signals_.get(), POLLIN},
                                    srun_.interest(),
                                    pmix != nullptr ? pmix->interest() : pollfd{-1}};
        const std::size_t first_stream = sources.size();
        if (tasks_) tasks_->streams().watch(sources);
        ::poll(sources.data(), sources.size(), milliseconds_until(due));

        if (tasks_) tasks_->streams().serve(std::span{sources}.subspan(first_stream));
        if (sources[1].revents != 0 && take_signal(signals_) != 0 && tasks_) tasks_->reap();
        if (sources[0].revents != 0) hear_shepherd();
        srun_.read();
        for (proto::ToTasks message; srun_.receive(message);) hear_srun(message);
        if (pmix != nullptr) pmix->serve();
    }

    void hear_shepherd() {
        while (auto heard = leash_.receive()) {
            auto& [tug, connection] = *heard;
            switch (tug.kind) {
                case Tug::Kind::Halt: halt(tug.halt); break;
                case Tug::Kind::Srun: srun_.connect(std::move(connection)); break;
                case Tug::Kind::Signal:
                    if (tasks_) tasks_->signal(tug.signal);
                    break;
                case Tug::Kind::Usage:
                    if (tasks_) tasks_->sample();
                    send_answer_as<proto::Usage>(connection, tasks_ ? tasks_->usage() : Usage{});
                    break;
            }
        }
    }

    void hear_srun(proto::ToTasks& message) {
        if (message.has_start() && !tasks_ && !halt_)
            tasks_.emplace(StepPart{assignment_, step_, place_, std::move(*message.mutable_start())}, srun_);
        // A job's stop reaches its srun too, and that must not cut KillWait short.
        if (message.has_kill() && !halt_) halt({JobState::Cancelled, true});
        if (!tasks_) return;
        if (message.has_input()) tasks_->streams().take_input(std::move(*message.mutable_input()));
        if (message.has_window()) tasks_->streams().resize(message.window());
        if (message.has_signal()) tasks_->signal(message.signal());
        if (message.has_post() && tasks_->pmix() != nullptr) tasks_->pmix()->deliver(message.post());
    }

    void halt(Halt how) {
        const bool is_first = !std::exchange(halt_, Halt{halt_.value_or(how).why, how.at_once});
        if (!tasks_ || !tasks_->is_any_running()) return;
        if (is_first && place_ == 0) {
            const std::string& node = step_.shares[place_].node;
            const std::string what = fmt::format("STEP {}.{}", assignment_.job.id, step_.id);
            tasks_->streams().complain(error_line(node, stop_notice(what, node, how.why)));
        }
        if (how.at_once) return kill();
        if (!is_first) return;
        tasks_->signal(SIGTERM);
        tasks_->signal(SIGCONT);
        kill_at_ = Clock::now() + assignment_.kill_wait;
    }

    void kill() {
        tasks_->signal(SIGKILL);
        kill_at_ = Clock::now() + between_kills;
    }

    const Assignment& assignment_;
    const Step& step_;
    std::uint32_t place_;
    const Leash& leash_;
    Fd signals_;
    Link srun_;
    std::optional<Tasks> tasks_;
    std::optional<Halt> halt_;
    Due kill_at_;
};

}  // namespace

ChildExit run_step(const Assignment& assignment, const Step& step, std::uint32_t place, Leash leash) {
    // A task that signals all of its user's processes does not mean this one.
    block_all_signals();
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    Result<Fd> signals = watch_signals({SIGCHLD});
    if (!signals) return {1, signals.error().message};
    leash.leave_last_word(Runner{assignment, step, place, leash, std::move(*signals)}.run());
    return {};
}

}  // namespace berth
