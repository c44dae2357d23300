/// Reaching the controller, however long that takes: by its socket on its own host, and by TLS from any other.
#pragma once

#include <random>

#include "agent/membership.h"

namespace berth {

class Uplink {
public:
    struct Handlers {
        std::function<void(std::unique_ptr<Socket>)> connected;
        /// After each try that fails: what commands should be told meanwhile.
        std::function<void(const Refusal&)> failed;
    };

    /// `membership` is null unless the cluster is one of real hosts.
    Uplink(Loop& loop, StateDir dir, const Membership* membership, Handlers handlers);

    void dial();
    /// After a pause, which is longer the more tries have failed.
    void redial();

private:
    void call(const Endpoint& controller);
    void fail(const Refusal& refusal);

    Loop& loop_;
    StateDir dir_;
    const Membership* membership_;
    Handlers handlers_;
    std::optional<Workers> resolver_;  // Its own, so that no user's look-ups can keep the controller waiting.
    std::optional<Call> call_;
    std::size_t failures_ = 0;
    std::set<std::string> logged_;
    std::minstd_rand random_{std::random_device{}()};
    Timer pause_;
};

}  // namespace berth
