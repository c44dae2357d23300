/// The real controller in a process of its own, and one agent here that plays its nodes and relays real commands.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "agent/relay.h"
#include "load/agent.h"
#include "load/site.h"

namespace berth::load {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// A real command, run again and again as one user.
struct Client {
    std::vector<std::string> command;
    Uid user = Uid::Root;
    std::chrono::milliseconds period{};  // From one start to the next, if it has ended by then.
};

class Rig {
public:
    /// Without a configuration, the folder must be that of a cluster of real hosts.
    Rig(std::string programs, StateDir dir, std::string configuration);
    Rig(const Rig&) = delete;
    ~Rig() { kill_controller(); }

    void start_controller();
    void kill_controller();

    /// Serves until `is_done`, which is asked after each message. Returns how long that took.
    Seconds run_until(const std::function<bool()>& is_done);
    void rest(std::chrono::milliseconds time);
    /// For any agent to tell of what it has heard.
    void count(const proto::ToAgent& message);

    /// Keeps 2,000 unanswered at a time.
    Seconds submit(Workload& workload, std::uint32_t jobs);

    /// Runs the clients side by side, each at least once. Returns the time that each run took, by client.
    std::vector<std::vector<Seconds>> run_clients(const std::vector<Client>& clients, Seconds duration);
    Seconds run_command(std::vector<std::string> command, Uid user = Uid::Root);

    /// The most that the controller has had resident.
    double peak_megabytes() const;
    /// That the controller has taken so far.
    Seconds processor_time() const;
    /// Of the events that the controller has logged as slow since the last call.
    std::optional<std::chrono::milliseconds> longest_event();

    Loop loop;
    Agent agent;
    std::uint64_t launches = 0;
    std::uint64_t stored_ends = 0;
    std::uint64_t welcomes = 0;
    /// Called after each message, unless it is empty.
    std::function<void()> react;

private:
    void hear(const proto::ToAgent& message);
    [[noreturn]] void be_client(const Client& client, std::uint32_t number, Seconds duration, int results) const;

    const std::string programs_;
    const StateDir dir_;
    const std::string configuration_;
    pid_t controller_ = 0;
    std::size_t log_read_ = 0;
    std::uint32_t last_job_ = 0;
    std::uint64_t accepted_ = 0;
    std::function<bool()> is_done_;

    Foreman idle_foreman_{0, {}};
    Allowances allowances_{loop, {}};
    Switchboard switchboard_{loop, dir_, idle_foreman_, nullptr};
    std::optional<Relay> relay_;
};

}  // namespace berth::load
