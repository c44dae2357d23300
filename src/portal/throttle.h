/// How often each of many callers may do something.
#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <string>

namespace berth::portal {

class Throttle {
public:
    using Clock = std::chrono::steady_clock;

    Throttle(int burst, Clock::duration interval) : interval_{interval}, slack_{burst * interval} {}

    bool allows(const std::string& caller, Clock::time_point now = Clock::now()) {
        if (now >= next_sweep_) {
            std::erase_if(rested_at_, [&](const auto& entry) { return entry.second <= now; });
            next_sweep_ = now + std::chrono::seconds{10};
        }
        Clock::time_point& rested = rested_at_[caller];
        const Clock::time_point later = std::max(rested, now) + interval_;
        if (later > now + slack_) return false;
        rested = later;
        return true;
    }

    /// For a try that turned out to be no abuse.
    void forgive(const std::string& caller) { rested_at_.erase(caller); }

    std::chrono::seconds pause() const { return std::chrono::ceil<std::chrono::seconds>(interval_); }

private:
    Clock::duration interval_;
    Clock::duration slack_;
    std::map<std::string, Clock::time_point> rested_at_;  // When each would have its whole burst again.
    Clock::time_point next_sweep_;
};

}  // namespace berth::portal
