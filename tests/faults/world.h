/// What every part of the simulation shares: the seed's dice, true time, the steps to come and the trace.
#pragma once

#include <chrono>
#include <cstdint>
#include <expected>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "base/time.h"

namespace berth::faults {

/// True time, since the seed began. No machine's clock need agree with it.
using Moment = std::chrono::milliseconds;

/// A mistake that the simulated shells can be told to make, to show that the checks notice.
enum class Plant : std::uint8_t {
    None,
    AnswerBeforeCommit,
    LaunchBeforeCommit,
    ForgetBeforeCommit,
    NoMarker,
    SpoolKeepsItsName,
    EpochsIgnored,
    UnfencedCommit,
    FreshKeyOnRetry,
};

/// How often each thing worth telling has happened. The keys are literals.
using Tally = std::map<std::string_view, std::uint64_t>;

/// One run of a program. Its steps are dropped once it is over, and wait while it is paused.
struct Life {
    bool is_over = false;
    Moment paused_until{};
};
using Process = std::shared_ptr<Life>;

using Action = std::function<void()>;

class World {
public:
    World(std::uint64_t seed, Plant plant);

    bool has(Plant plant) const { return plant_ == plant; }

    // Not the standard distributions, whose results differ between libraries.
    std::uint64_t random() { return dice_(); }
    std::uint32_t below(std::size_t bound) { return dice_() % bound; }
    bool one_in(std::size_t count) { return below(count) == 0; }
    Moment up_to(Moment most) { return Moment{1 + below(most.count())}; }
    /// Mostly a few milliseconds. While faults last it is sometimes seconds.
    Moment latency();

    /// Whether a fault that comes about once in so many chances comes now. Some seeds have more than others.
    bool strikes(std::size_t chances) { return is_stormy_ && one_in(chances * mildness_); }
    bool is_stormy() const { return is_stormy_; }
    void calm_down() { is_stormy_ = false; }

    Moment now() const { return now_; }
    /// What a clock reads that is wrong by `error`.
    Time clock(Duration error) const;
    bool is_awake(const Process& process) const { return !process->is_over && process->paused_until <= now_; }

    void after(Moment delay, Action action) { after(delay, nullptr, std::move(action)); }
    void after(Moment delay, Process process, Action action);
    void step();

    template <class... Values>
    void trace(std::string_view who, fmt::format_string<Values...> format, Values&&... values) {
        write_line(who, format, fmt::make_format_args(values...));
    }
    /// Traces and counts.
    void note(std::string_view who, std::string_view what);
    void count(std::string_view what) { ++tally_[what]; }

    std::string take_trace() { return std::move(trace_); }
    const Tally& tally() const { return tally_; }

private:
    struct Step {
        Process process;
        Action action;
    };

    void write_line(std::string_view who, fmt::string_view format, fmt::format_args values);

    Plant plant_;
    std::mt19937_64 dice_;
    std::size_t mildness_;
    bool is_stormy_ = true;
    Moment now_{};
    std::map<std::pair<Moment, std::uint64_t>, Step> steps_;  // By when they are due, then by when they were made.
    std::uint64_t steps_made_ = 0;
    std::string trace_;
    Tally tally_;
};

/// Steps that keep their order, however each is delayed.
class Lane {
public:
    void post(World& world, Moment delay, Process process, Action action) {
        clear_at_ = std::max(clear_at_, world.now() + delay);
        world.after(clear_at_ - world.now(), std::move(process), std::move(action));
    }

private:
    Moment clear_at_{};
};

/// Ends the seed as a failure unless `holds`.
template <class... Values>
void require(bool holds, fmt::format_string<Values...> complaint, Values&&... values) {
    if (!holds) throw std::runtime_error{fmt::vformat(complaint, fmt::make_format_args(values...))};
}

template <class Value, class Failure>
Value must(std::expected<Value, Failure> result) {
    if (!result) throw std::runtime_error{result.error().message};
    if constexpr (!std::is_void_v<Value>) return std::move(*result);
}

}  // namespace berth::faults
