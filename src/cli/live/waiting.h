/// What a command that stays with a job waits for: descriptors, signals and deadlines, all in one poll.
#pragma once

#include <poll.h>

#include <chrono>
#include <csignal>
#include <initializer_list>
#include <optional>
#include <span>

#include "base/fd.h"
#include "base/time.h"

namespace berth::cli {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

inline constexpr Instant never = Instant::max();

/// Returns when one of `watched` is ready, or at the deadline.
void wait_for(std::span<pollfd> watched, Instant deadline);

/// When to try again. Most failures are races that are over at once, and the rest are restarts.
class Backoff {
public:
    Instant due() const { return due_; }
    void put_off();

private:
    Instant due_;
    std::chrono::microseconds pause_ = 250us;
};

/// Signals that are read, not handled.
class SignalQueue {
public:
    /// Blocks them for good. SIGHUP is left alone under nohup.
    static Result<SignalQueue> open(std::initializer_list<int> numbers);

    pollfd interest() const { return {fd_.get(), POLLIN}; }
    std::optional<int> next();

    /// What was blocked before, for a child to start with.
    const sigset_t& former_mask() const { return former_mask_; }

private:
    Fd fd_;
    sigset_t former_mask_{};
};

/// Opens /dev/null as each standard stream that is closed, so that no socket takes its place.
void reserve_standard_streams();

}  // namespace berth::cli
