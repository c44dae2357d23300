/// The real foreman, in a shell that follows src/agent/ and that can fail at any point.
#pragma once

#include "agent/foreman.h"
#include "faults/network.h"
#include "faults/spool.h"
#include "model/refusal.h"

namespace berth::faults {

class Agent {
public:
    using Replied = std::function<void(const proto::Reply&)>;

    Agent(std::string host, World& world, Network& network, Witness& witness);
    Agent(const Agent&) = delete;

    const std::string& host() const { return host_; }
    /// Whether it is connected, and has no attempt on its books.
    bool is_at_rest() const { return controller_ && !foreman_->is_busy(); }

    /// For a command. The reply comes in a later step.
    void relay(const Identity& caller, const proto::Request& request, Replied replied);

    void crash();
    void reboot();
    void kill_shepherd() { spool_.kill_any(); }
    void set_clock(Duration error);

private:
    void start();
    void stop(Moment length);
    void do_chores();

    void dial();
    void hear_controller(const std::string& bytes);
    void take_welcome(const proto::Welcome& welcome);
    void take_answer(const proto::Answer& answer);
    void tell_controller(const proto::FromAgent& message);
    void leave_controller();
    void turn_away(Replied replied, Denial denial);

    Spool::Caller attach(Slot slot);
    void hire(Slot slot, const Orders& orders);
    /// The agent may be gone when it returns.
    void carry_out();
    bool crashes_here();

    std::string host_;
    World& world_;
    Network& network_;
    Spool spool_;
    Epoch kept_epoch_ = Epoch::None;
    std::uint64_t last_channel_ = 0;

    Process process_;
    std::optional<Foreman> foreman_;
    std::set<Slot> attached_;
    bool has_dialled_ = false;
    bool has_nodes_ = false;
    std::optional<Network::Socket> controller_;
    std::map<std::uint64_t, Replied> channels_;
};

}  // namespace berth::faults
