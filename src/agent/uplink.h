/// Reaching the controller, however long that takes: by its socket on its own host, and by TLS from any other. If
/// there are standbys, all are called at once by TLS, and only the leader answers.
#pragma once

#include <list>
#include <random>

#include "agent/membership.h"

namespace berth {

class Uplink {
public:
    struct Handlers {
        std::function<void(std::unique_ptr<Socket>)> connected;
        /// After each call by TLS that fails: what commands should be told meanwhile.
        std::function<void(const Refusal&)> failed;
        /// The leader's pulse has stopped.
        std::function<void()> fell_silent;
    };

    /// `membership` is null unless the cluster is one of real hosts.
    Uplink(Loop& loop, StateDir dir, const Membership* membership, Handlers handlers);

    bool has_standbys() const { return membership_ != nullptr && membership_->has_standbys(); }

    void dial();
    /// After a moment, or a long pause if the last one that answered was of no use.
    void redial(bool was_of_use);

    void note_heard() { silence_ = {}; }
    /// Watches for silence if there are standbys, which a notice may have changed. Only while it is connected.
    void take_pulse();

private:
    struct Line {
        Line(Endpoint where, Loop& loop) : controller{std::move(where)}, pause{loop} {}

        Endpoint controller;
        Timer pause;
        std::size_t failures = 0;
        std::optional<Refusal> refusal;
        std::optional<Call> call;
    };

    std::chrono::milliseconds pause_after(std::size_t failures);
    void call(Line& line);
    void fail(Line& line, const Refusal& refusal);

    Loop& loop_;
    StateDir dir_;
    const Membership* membership_;
    Handlers handlers_;
    std::optional<Workers> resolver_;  // Its own, so that no user's look-ups can keep the controller waiting.
    std::list<Line> lines_;
    std::chrono::milliseconds silence_{};
    std::set<std::string> logged_;
    std::minstd_rand random_{std::random_device{}()};
    Timer timer_;
};

}  // namespace berth
