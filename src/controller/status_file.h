/// Keeps the table of queues in the site's StatusFile, for the message of the day.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "api/state_dir.h"
#include "core/state.h"
#include "net/loop.h"

namespace berth {

class StatusFile {
public:
    /// `state` is asked anew each time, since a failed commit replaces it.
    StatusFile(Loop& loop, StateDir dir, std::function<const State&()> state)
        : dir_{std::move(dir)}, state_{std::move(state)}, timer_{loop}, worker_{loop, 1} {}

    /// The table may have changed. However often this is called, it is counted only every few seconds.
    void notice();

private:
    using Clock = std::chrono::steady_clock;

    void look();
    void finish(const Result<>& written);
    void rest();

    const StateDir dir_;
    const std::function<const State&()> state_;
    bool is_due_ = false;
    bool is_writing_ = false;
    std::string content_;  // The path and the figures that were last written.
    Clock::time_point stale_at_;
    std::string failure_;  // The last that was logged.
    Timer timer_;
    Workers worker_;
};

}  // namespace berth
