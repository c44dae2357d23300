/// The commands that people run, and how they retry.
#pragma once

#include <deque>

#include "faults/agent.h"

namespace berth::faults {

/// While faults last they submit jobs and act on them. After that they only release what is held.
class Users {
public:
    Users(World& world, Witness& witness, std::deque<Agent>& agents);
    Users(const Users&) = delete;

    bool are_waiting() const { return commands_running_ > 0; }

private:
    struct Command {
        std::string name;
        Agent& agent;
        proto::Request request;
        Moment deadline;
    };

    void run_next();
    void submit();
    std::string choose_options();
    void act();
    void run(std::string name, proto::Request request);
    void send(const Command& command);
    void take_reply(Command command, const proto::Reply& reply);
    JobId recent_job();

    World& world_;
    Witness& witness_;
    std::deque<Agent>& agents_;
    const Identity user_{Uid{5001}, Gid{5001}, "alice", "alice"};
    std::vector<JobId> accepted_;
    int submissions_ = 0;
    int commands_running_ = 0;
};

}  // namespace berth::faults
