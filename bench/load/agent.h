/// An agent whose jobs start no processes. Each runs until it is told to end.
#pragma once

#include <functional>
#include <random>
#include <unordered_map>

#include "api/attempt.h"
#include "model/job_state.h"
#include "net/connection.h"
#include "proto/agent.pb.h"

namespace berth::load {

class Agent {
public:
    /// Says hello, with the jobs that it has.
    void connect(Loop& loop, std::unique_ptr<Socket> socket);
    void disconnect() { connection_.reset(); }
    Connection& connection() { return *connection_; }

    /// Unless it is not connected.
    void report();

    std::size_t running() const { return running_.size(); }
    /// Ends one at random.
    void end_one(std::mt19937& random);

    std::function<void(const proto::ToAgent&)> on_message;

private:
    void hear(const proto::ToAgent& message);
    void end(JobId job, JobState outcome);

    std::optional<Connection> connection_;
    std::vector<Attempt> running_;
    std::unordered_map<JobId, std::size_t> places_;
};

}  // namespace berth::load
