#include "cli/live/attendee.h"

#include <algorithm>
#include <array>

#include "api/client.h"
#include "api/framing.h"
#include "api/unix_socket.h"

namespace berth::cli {
namespace {

/// Closing the connection cancels too, so a daemon that is away is not worth a longer wait.
constexpr auto time_to_withdraw = 1s;

bool asks_to_end(int signal) {
    return std::ranges::count(std::array{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}, signal) > 0;
}

}  // namespace

Attendee::Attendee(StateDir dir, proto::Request request) : dir_{std::move(dir)}, request_{std::move(request)} {}

Verdict<bool> Attendee::advance(bool is_readable) {
    if (socket_ ? !is_readable : Clock::now() < due()) return false;
    const Verdict<bool> result = [&]() -> Verdict<bool> {
        if (socket_) return receive();
        BERTH_TRY(connect());
        return false;
    }();
    if (result) return result;

    socket_ = Fd{};
    const Denial denial = result.error().denial;
    bool may_repeat = denial == Denial::Unavailable || denial == Denial::Interrupted;
    // Once there is a job, it outlasts any absence of the daemons, and so does its holder.
    if (may_repeat && !standing_.job) {
        BERTH_TRY(require_up(dir_, denial));
        may_repeat = Clock::now() < first_try_ + Client::default_patience;
    }
    standing_.is_last = !may_repeat;
    retry_.put_off();
    return may_repeat ? false : result;
}

Verdict<> Attendee::connect() {
    auto socket = connect_unix(dir_.client_socket());
    if (!socket) return lost_agent(Denial::Unavailable, socket.error());
    socket_ = std::move(*socket);
    if (const auto sent = send_message(socket_.get(), request_); !sent)
        return lost_agent(Denial::Unavailable, sent.error());
    return {};
}

Verdict<bool> Attendee::receive() {
    proto::Reply reply;
    if (const auto received = receive_message(socket_.get(), reply, buffer_); !received)
        return lost_agent(Denial::Interrupted, received.error());
    if (reply.has_refusal()) return std::unexpected{decoded<Refusal>(reply.refusal())};
    take(reply);
    retry_ = {};
    if (standing_.is_last) socket_ = Fd{};
    return true;
}

void Attendee::take(const proto::Reply& reply) {
    const proto::Standing& news = reply.standing();
    standing_.is_last = !reply.more();
    standing_.cluster = news.cluster();
    standing_.configuration = news.configuration();
    standing_.defaults = decoded<StepDefaults>(news.defaults());
    standing_.warnings.assign(news.warnings().begin(), news.warnings().end());

    std::vector<Job> jobs;
    decode_jobs(news.job(), jobs);
    if (jobs.empty()) return;
    standing_.job = std::move(jobs.front());
    if (news.has_step()) standing_.step = decoded<Step>(news.step());

    // What to say after a restart.
    proto::Attend again = attend();
    again.clear_job();
    encode(JobRef{standing_.job->id}, *again.mutable_job());
    if (standing_.step) again.set_known_step(std::to_underlying(standing_.step->id));
    *request_.mutable_attend() = std::move(again);
}

Verdict<bool> Attendee::wait(SignalQueue& signals, Instant deadline) {
    std::array watched{interest(), signals.interest()};
    wait_for(watched, std::min(deadline, due()));
    BERTH_TRY(advance(watched[0].revents != 0));
    return watched[1].revents != 0 && asks_to_end(signals.next().value_or(0));
}

Verdict<Turn> Attendee::await_turn(SignalQueue& signals, Duration patience, const std::function<void()>& on_delay) {
    for (bool is_delayed = false;;) {
        const Instant deadline = standing_.job ? first_try_ + patience : never;
        if (BERTH_TRY(wait(signals, deadline))) return Turn::Interrupted;
        if (attend().has_step() ? standing_.step.has_value() : standing_.job && standing_.job->run)
            return Turn::Granted;
        if (standing_.is_last) return Turn::Ended;
        if (!standing_.job) continue;
        if (Clock::now() >= first_try_ + patience) return Turn::TooLate;
        if (!std::exchange(is_delayed, true)) on_delay();
    }
}

void Attendee::await_end(SignalQueue& signals, Instant deadline) {
    while (!standing_.is_last && Clock::now() < deadline && !wait(signals, deadline).value_or(true)) continue;
}

void Attendee::withdraw(SignalQueue& signals) {
    proto::ActOnJobs action;
    action.mutable_cancel();
    const bool holds_any = standing_.job && !standing_.is_last && (attend().holds_job() || standing_.step);
    if (holds_any && act(action, time_to_withdraw)) await_end(signals, Clock::now() + time_to_withdraw);
}

Verdict<> Attendee::act(proto::ActOnJobs action, std::chrono::milliseconds patience) const {
    JobRef held{standing_.job->id};
    if (!attend().holds_job()) held.step = std::to_string(std::to_underlying(standing_.step->id));
    encode(held, *action.mutable_filter()->add_jobs());
    proto::Request request;
    *request.mutable_act_on_jobs() = std::move(action);
    BERTH_TRY(Client{dir_, patience}.call(request));
    return {};
}

}  // namespace berth::cli
