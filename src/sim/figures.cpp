#include "sim/figures.h"

#include <fmt/core.h>

namespace berth::sim {

std::string format_count(std::uint64_t count) {
    return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", format_count(count / 1000), count % 1000);
}

std::string format_length(Seconds length) {
    using std::chrono::round;
    if (const auto time = round<Duration>(length); time < 1min) return fmt::format("{}s", time.count());
    if (const auto time = round<Duration>(length); time < 1h)
        return fmt::format("{}m {:02}s", time / 1min, time % 1min / 1s);
    if (const auto time = round<std::chrono::minutes>(length); time < 24h)
        return fmt::format("{}h {:02}m", time / 1h, time % 1h / 1min);
    const auto time = round<std::chrono::hours>(length);
    return fmt::format("{}d {:02}h", time / 24h, time % 24h / 1h);
}

std::string format_share(double share) { return fmt::format("{:.1f}%", share * 100); }

}  // namespace berth::sim
