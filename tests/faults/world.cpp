#include "faults/world.h"

#include <fmt/format.h>

namespace berth::faults {

World::World(std::uint64_t seed, Plant plant) : plant_{plant}, dice_{seed}, mildness_{1U << below(3)} {}

Moment World::latency() {
    if (strikes(100)) return up_to(6s);
    return up_to(strikes(8) ? 400ms : 4ms);
}

Time World::clock(Duration error) const {
    return std::chrono::sys_days{std::chrono::January / 1 / 2030} + std::chrono::floor<Duration>(now_) + error;
}

void World::after(Moment delay, Process process, Action action) {
    steps_.emplace(std::pair{now_ + delay, ++steps_made_}, Step{std::move(process), std::move(action)});
}

void World::step() {
    auto next = steps_.extract(steps_.begin());
    now_ = next.key().first;
    const auto& [process, action] = next.mapped();
    if (!process || is_awake(process)) {
        action();
    } else if (!process->is_over) {
        next.key().first = process->paused_until;
        steps_.insert(std::move(next));
    }
}

void World::note(std::string_view who, std::string_view what) {
    trace(who, "* {}", what);
    count(what);
}

void World::write_line(std::string_view who, fmt::string_view format, fmt::format_args values) {
    fmt::memory_buffer line;
    fmt::format_to(fmt::appender{line}, "{:4}.{:03} {:6} ", now_.count() / 1000, now_.count() % 1000, who);
    fmt::vformat_to(fmt::appender{line}, format, values);
    trace_.append(line.data(), line.size()).push_back('\n');
}

}  // namespace berth::faults
