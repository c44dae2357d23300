#include "agent/uplink.h"

#include <fmt/core.h>

#include "api/pulse.h"
#include "api/unix_socket.h"
#include "net/log.h"
#include "syntax/date.h"

namespace berth {
namespace {

constexpr auto shortest_pause = 20ms;
constexpr std::size_t most_doublings = 7;
/// Silence is counted in ticks, so that an agent which was itself paused does not blame the controller.
constexpr auto tick = 500ms;

}  // namespace

Uplink::Uplink(Loop& loop, StateDir dir, const Membership* membership, Handlers handlers)
    : loop_{loop}, dir_{std::move(dir)}, membership_{membership}, handlers_{std::move(handlers)}, timer_{loop} {}

void Uplink::dial() {
    const std::vector<Endpoint> controllers =
        membership_ != nullptr ? membership_->controllers() : std::vector<Endpoint>{};
    if (controllers.empty()) {
        Result<Fd> socket = connect_unix_at_once(dir_.controller_socket());
        if (!socket) return redial(true);
        return handlers_.connected(std::make_unique<Socket>(loop_, std::move(*socket)));
    }
    if (!resolver_) resolver_.emplace(loop_, 2);
    for (const Endpoint& controller : controllers) call(lines_.emplace_back(controller, loop_));
}

void Uplink::redial(bool was_of_use) {
    timer_.set(pause_after(was_of_use ? 0 : most_doublings), [this] { dial(); });
}

// At random, so that thousands of hosts do not all greet a new controller at once. A standby is expected soon.
std::chrono::milliseconds Uplink::pause_after(std::size_t failures) {
    const auto longest = shortest_pause * (1 << std::min(failures, most_doublings - (has_standbys() ? 1 : 0)));
    return longest / 2 + longest * static_cast<int>(random_() % 512) / 1024;
}

void Uplink::call(Line& line) {
    const Badge& own = membership_->badge();
    if (own.expires < wall_clock()) {
        return fail(
            line,
            {Denial::AccessDenied,
             fmt::format("the certificate of {} expired at {}; it can join again with a token from `berth invite`",
                         own.host, format_date(own.expires))});
    }
    Call::Wish wish{line.controller, membership_->tls(), expect_controller};
    wish.opening.set_serve(true);
    line.call.emplace(loop_, *resolver_, std::move(wish), [this, &line](Verdict<Call::Admitted> admitted) {
        line.call.reset();
        if (!admitted) return fail(line, admitted.error());
        lines_.clear();
        logged_.clear();
        note_heard();
        take_pulse();
        handlers_.connected(std::move(admitted->socket));
    });
}

void Uplink::fail(Line& line, const Refusal& refusal) {
    if (logged_.insert(refusal.hint).second) log::warn(refusal.hint);
    line.refusal = refusal;
    // That a standby cannot be reached matters less than what the leader has said.
    const auto telling = std::ranges::find_if(
        lines_, [](const Line& each) { return each.refusal && each.refusal->denial != Denial::Unavailable; });
    handlers_.failed(telling == lines_.end() ? refusal : *telling->refusal);
    line.pause.set(pause_after(++line.failures), [this, &line] { call(line); });
}

void Uplink::take_pulse() {
    if (!has_standbys()) return timer_.cancel();
    timer_.set(tick, [this] {
        silence_ += tick;
        if (silence_ < longest_silence) return take_pulse();
        note_heard();
        handlers_.fell_silent();
    });
}

}  // namespace berth
