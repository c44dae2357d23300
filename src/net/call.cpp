#include "net/call.h"

#include <fmt/core.h>

#include "api/convert.h"

namespace berth {
namespace {

constexpr auto time_to_resolve = 15s;
constexpr auto time_to_connect = 4s;
constexpr auto time_to_be_admitted = 15s;

}  // namespace

Call::Call(Loop& loop, Workers& resolver, Wish wish, Then then)
    : loop_{loop},
      wish_{std::move(wish)},
      then_{std::move(then)},
      self_{std::make_shared<Call*>(this)},
      patience_{loop} {
    patience_.set(time_to_resolve, [this] { give_up("the name service does not answer"); });
    const std::weak_ptr call{self_};
    resolver.run([call, endpoint = wish_.endpoint] { return call.expired() ? fail("given up") : resolve(endpoint); },
                 [this, call](Result<std::vector<Address>> addresses) {
                     if (call.expired()) return;
                     if (!addresses) return give_up(addresses.error().message);
                     untried_.assign(addresses->rbegin(), addresses->rend());
                     connect_next("it has no address");
                 });
}

void Call::connect_next(const std::string& last_fault) {
    if (untried_.empty()) return give_up(last_fault);
    Result<Fd> socket = start_connecting(untried_.back());
    untried_.pop_back();
    if (!socket) return connect_next(socket.error().message);

    socket_ = std::make_unique<TlsSocket>(loop_, std::move(*socket), wish_.tls, TlsSocket::Side::Caller);
    patience_.set(time_to_connect, [this] { connect_next("it does not answer"); });
    socket_->when_writable([this] {
        if (const auto made = connection_made(socket_->descriptor()); !made) return connect_next(made.error().message);
        patience_.set(time_to_be_admitted, [this] { give_up("it takes the connection but does not answer"); });
        socket_->shake_hands(and_then(&Call::open));
    });
}

void Call::open() {
    const std::optional<Badge> peer = socket_->peer();
    const Result<> vetted = peer ? wish_.vet(*peer) : fail("its certificate is not that of a host");
    if (!vetted) return give_up(vetted.error().message);
    socket_->send_greeting(wish_.opening);
    socket_->receive_greeting(admission_, and_then(&Call::conclude));
}

void Call::conclude() {
    patience_.cancel();
    Then then = std::move(then_);
    if (admission_.has_refusal()) return then(std::unexpected{decoded<Refusal>(admission_.refusal())});
    then(Admitted{std::move(socket_), std::move(admission_)});
}

void Call::give_up(const std::string& fault) {
    patience_.cancel();
    self_.reset();
    socket_.reset();
    const auto& [address, port] = wish_.endpoint;
    std::exchange(then_,
                  {})(refuse(Denial::Unavailable, fmt::format("cannot reach {}, port {}: {}", address, port, fault)));
}

TlsSocket::Then Call::and_then(void (Call::*next)()) {
    return [this, next](const Result<>& step) { step ? (this->*next)() : give_up(step.error().message); };
}

Result<> expect_controller(const Badge& peer) {
    if (peer.clearance == Clearance::Controller) return {};
    return fail(fmt::format("it is the agent of {}, not the controller", peer.host));
}

}  // namespace berth
