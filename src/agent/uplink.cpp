#include "agent/uplink.h"

#include <fmt/core.h>

#include "api/unix_socket.h"
#include "net/log.h"
#include "syntax/date.h"

namespace berth {
namespace {

constexpr auto shortest_pause = 20ms;
constexpr std::size_t most_doublings = 7;

}  // namespace

Uplink::Uplink(Loop& loop, StateDir dir, const Membership* membership, Handlers handlers)
    : loop_{loop}, dir_{std::move(dir)}, membership_{membership}, handlers_{std::move(handlers)}, pause_{loop} {
    if (membership_ != nullptr && !membership_->controllers().empty()) resolver_.emplace(loop, 1);
}

void Uplink::dial() {
    if (resolver_) {
        const std::vector<Endpoint> controllers = membership_->controllers();
        return call(controllers[failures_ % controllers.size()]);
    }
    Result<Fd> socket = connect_unix_at_once(dir_.controller_socket());
    socket ? handlers_.connected(std::make_unique<Socket>(loop_, std::move(*socket))) : redial();
}

void Uplink::redial() {
    // At random, so that thousands of hosts do not all greet a new controller at once.
    const auto longest = shortest_pause * (1 << std::min(failures_, most_doublings));
    pause_.set(longest / 2 + longest * static_cast<int>(random_() % 512) / 1024, [this] { dial(); });
}

void Uplink::call(const Endpoint& controller) {
    const Badge& own = membership_->badge();
    if (own.expires < wall_clock()) {
        return fail(
            {Denial::AccessDenied,
             fmt::format("the certificate of {} expired at {}; it can join again with a token from `berth invite`",
                         own.host, format_date(own.expires))});
    }
    Call::Wish wish{controller, membership_->tls(), expect_controller};
    wish.opening.set_serve(true);
    call_.emplace(loop_, *resolver_, std::move(wish), [this](Verdict<Call::Admitted> admitted) {
        call_.reset();
        if (!admitted) return fail(admitted.error());
        failures_ = 0;
        logged_.clear();
        handlers_.connected(std::move(admitted->socket));
    });
}

void Uplink::fail(const Refusal& refusal) {
    ++failures_;
    if (logged_.insert(refusal.hint).second) log::warn(refusal.hint);
    handlers_.failed(refusal);
    redial();
}

}  // namespace berth
