#include "net/gate.h"

#include <fmt/core.h>

#include "api/convert.h"
#include "net/log.h"
#include "net/tcp.h"

namespace berth {
namespace {

constexpr auto time_to_speak = 10s;
/// Without it, thousands of hosts that call at once would push each other out, and none would get in.
constexpr auto fair_chance = 2s;
/// So that a stranger cannot fill the disk.
constexpr int complaints_per_minute = 20;

}  // namespace

Gate::Gate(Loop& loop, Fd listener, const TlsContext& tls, std::function<void(Visitor)> arrived)
    : loop_{loop},
      tls_{tls},
      arrived_{std::move(arrived)},
      listener_{loop, std::move(listener), [this](Fd socket) { accept(std::move(socket)); },
                [this] { return is_full(); }} {}

bool Gate::is_full() const {
    return waiting_.size() == max_waiting &&
           std::chrono::steady_clock::now() < waiting_.begin()->second.since + fair_chance;
}

void Gate::accept(Fd socket) {
    if (waiting_.size() == max_waiting) drop(waiting_.begin()->first, "too many callers are waiting");
    const std::uint64_t id = ++last_id_;
    Waiting& waiting = waiting_.try_emplace(id, loop_).first->second;
    waiting.patience.set(time_to_speak, [this, id] { drop(id, "it says nothing"); });
    Visitor& visitor = waiting.visitor;
    visitor.address = peer_address(socket.get());
    visitor.socket = std::make_unique<TlsSocket>(loop_, std::move(socket), tls_, TlsSocket::Side::Callee);
    visitor.socket->shake_hands([this, id, &visitor](const Result<>& shaken) {
        if (!shaken) return drop(id, shaken.error().message);
        visitor.badge = visitor.socket->peer();
        visitor.socket->receive_greeting(visitor.opening, [this, id](const Result<>& received) {
            if (!received) return drop(id, received.error().message);
            arrived_(std::move(waiting_.extract(id).mapped().visitor));
        });
    });
}

void Gate::turn_away(const Visitor& visitor, const Refusal& refusal) {
    proto::Admission admission;
    encode(refusal, *admission.mutable_refusal());
    visitor.socket->send_greeting(admission);
    if (refusal.denial != Denial::NotYet) complain(visitor, refusal.hint.substr(0, refusal.hint.find(';')));
}

void Gate::drop(std::uint64_t id, const std::string& fault) { complain(waiting_.extract(id).mapped().visitor, fault); }

void Gate::complain(const Visitor& visitor, const std::string& fault) {
    if (const Time now = wall_clock(); std::chrono::abs(now - complaints_since_) >= 1min) {
        complaints_since_ = now;
        complaints_ = 0;
    }
    if (complaints_ == complaints_per_minute) return;
    log::warn(fmt::format("turned away {}{}: {}{}", visitor.badge ? visitor.badge->host + " at " : "", visitor.address,
                          fault, ++complaints_ == complaints_per_minute ? " (no more are logged this minute)" : ""));
}

}  // namespace berth
