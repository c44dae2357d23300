/// A command's blocking connection to its host's agent.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "api/convert.h"
#include "api/state_dir.h"
#include "base/fd.h"

namespace berth {

/// Tells a cluster that is down, and so not worth waiting for, from one whose daemons restart.
Verdict<> require_up(const StateDir& dir, Denial denial);

/// The refusal for a connection to the agent that failed.
std::unexpected<Refusal> lost_agent(Denial denial, const Error& cause);

/// Connects on first use. While a daemon restarts, it waits and sends again whatever is safe to repeat.
class Client {
public:
    /// The controller remembers a submission's key for longer than this.
    static constexpr std::chrono::milliseconds default_patience = 20s;

    explicit Client(StateDir dir = StateDir::find(), std::chrono::milliseconds patience = default_patience)
        : dir_{std::move(dir)}, patience_{patience} {}

    /// For a request with one reply, which is never a refusal.
    Verdict<proto::Reply> call(const proto::Request& request);

    /// Each job once, in no particular order. Past 100,000, this thread takes only idle processor time from then on.
    Verdict<std::vector<Job>> list_jobs(const proto::ListJobs& query);

    /// Is given the jobs a few at a time, as they arrive.
    using Visit = std::function<void(std::vector<Job>&)>;

    /// A job that ends meanwhile may come twice, the second time as ended.
    Verdict<> list_jobs(const proto::ListJobs& query, const Visit& visit);
    Verdict<> list_history(const proto::ListHistory& query, const Visit& visit);

private:
    using Receiver = std::function<void(proto::Reply&)>;

    Verdict<> visit_jobs(const proto::Request& request, const Visit& visit);
    Verdict<> exchange(const proto::Request& request, const Receiver& receive);
    Verdict<> try_once(std::string_view frame, const Receiver& receive, bool& has_received);

    StateDir dir_;
    std::chrono::milliseconds patience_;
    Fd socket_;
    std::string buffer_;
};

}  // namespace berth
