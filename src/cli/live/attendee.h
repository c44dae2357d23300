/// The connection by which srun or salloc holds its job or its step, and hears how they stand. What it
/// holds is cancelled when the connection closes. It comes back through a restart of either daemon.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "api/convert.h"
#include "api/state_dir.h"
#include "cli/live/waiting.h"

namespace berth::cli {

/// The latest that is known of each part.
struct Standing {
    std::optional<Job> job;
    std::optional<Step> step;
    std::string cluster;
    std::string configuration;
    StepDefaults defaults;
    std::vector<std::string> warnings;
    bool is_last = false;
};

/// How a wait for a job or a step to start came out.
enum class Turn : std::uint8_t { Granted, TooLate, Interrupted, Ended };

class Attendee {
public:
    /// `request` is an Attend, or a Submit that has one.
    Attendee(StateDir dir, proto::Request request);

    const StateDir& dir() const { return dir_; }
    const Standing& standing() const { return standing_; }

    pollfd interest() const { return {socket_.get(), POLLIN}; }
    /// When to call `advance` even if there is nothing to read.
    Instant due() const { return socket_ || standing_.is_last ? never : retry_.due(); }
    /// Returns whether there is a new standing.
    Verdict<bool> advance(bool is_readable);

    /// Waits for the step, or for the job if no step is asked for. Calls `on_delay` once if it has to wait.
    Verdict<Turn> await_turn(SignalQueue& signals, Duration patience, const std::function<void()>& on_delay);

    /// Waits for the last standing, unless a signal or the deadline comes first.
    void await_end(SignalQueue& signals, Instant deadline = never);

    /// Cancels what it holds, and waits a moment for that to be stored.
    void withdraw(SignalQueue& signals);

    /// Sends an action for the job, or for the step if it holds only that.
    Verdict<> act(proto::ActOnJobs action, std::chrono::milliseconds patience) const;

private:
    const proto::Attend& attend() const {
        return request_.has_submit() ? request_.submit().attend() : request_.attend();
    }
    Verdict<> connect();
    Verdict<bool> receive();
    void take(const proto::Reply& reply);
    /// Returns whether a signal has asked the command to end.
    Verdict<bool> wait(SignalQueue& signals, Instant deadline);

    StateDir dir_;
    proto::Request request_;
    Standing standing_;
    Fd socket_;
    Backoff retry_;
    Instant first_try_ = Clock::now();
    std::string buffer_;
};

}  // namespace berth::cli
