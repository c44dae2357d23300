/// A node's timeline. Most nodes have no devices, and their steps then take a third of the room.
#pragma once

#include <variant>

#include "sched/timeline.h"

namespace berth {

class NodeTimeline {
public:
    explicit NodeTimeline(const Amounts& capacity)
        : steps_{capacity.gres == Amounts{}.gres ? Steps{Timeline{plain_part(capacity)}} : Steps{Timeline{capacity}}} {}

    Amounts unused() const {
        return std::visit([](const auto& steps) { return in_full(steps.unused()); }, steps_);
    }

    Amounts free_during(Interval when) const {
        return std::visit([&](const auto& steps) { return in_full(steps.free_during(when)); }, steps_);
    }

    std::optional<Time> next_change(Time after) const {
        return std::visit([&](const auto& steps) { return steps.next_change(after); }, steps_);
    }

    /// The first change after `after` from which so many CPUs stay free for all of `length`.
    std::optional<Time> next_stretch(Time after, Duration length, std::int64_t cpus) const {
        const auto is_enough = [cpus](const auto& free) { return free.cpus >= cpus; };
        return std::visit([&](const auto& steps) { return steps.next_stretch(after, length, is_enough); }, steps_);
    }

    void add(const Amounts& change, Interval when) {
        if (auto* const plain = std::get_if<Timeline<PlainAmounts>>(&steps_))
            plain->add(plain_part(change), when);
        else
            std::get<Timeline<Amounts>>(steps_).add(change, when);
    }

private:
    using Steps = std::variant<Timeline<PlainAmounts>, Timeline<Amounts>>;

    static PlainAmounts plain_part(const Amounts& amounts) { return {amounts.cpus, amounts.memory}; }
    static Amounts in_full(PlainAmounts amounts) { return {amounts.cpus, amounts.memory}; }
    static Amounts in_full(const Amounts& amounts) { return amounts; }

    Steps steps_;
};

}  // namespace berth
