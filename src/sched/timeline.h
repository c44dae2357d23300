/// What is free of a node or of a licence from now on, as a step function of time.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/time.h"
#include "sched/amounts.h"

namespace berth {

/// A running job holds its amounts from here, so that a clock that is set back cannot free them.
inline constexpr Time always = Time::min();

template <class Amount>
class Timeline {
public:
    explicit Timeline(const Amount& capacity) : steps_{{always, capacity}} {}

    /// What the running jobs leave, whatever is promised.
    const Amount& unused() const { return steps_.front().free; }

    /// What stays free for all of `when`.
    Amount free_during(Interval when) const {
        auto step = first_after(when.from);
        Amount least = std::prev(step)->free;
        for (; step != steps_.end() && step->from < when.until; ++step) keep_least(least, step->free);
        return least;
    }

    std::optional<Time> next_change(Time after) const {
        const auto step = first_after(after);
        return step == steps_.end() ? std::nullopt : std::optional{step->from};
    }

    /// Adds `change`, which is negative to take something, throughout `when`.
    void add(const Amount& change, Interval when) {
        const std::size_t first = split_at(when.from);
        const std::size_t last = split_at(when.until);
        for (std::size_t step = first; step < last; ++step) steps_[step].free += change;
        merge_at(last);
        if (first < last) merge_at(first);
    }

private:
    struct Step {
        Time from;
        Amount free;
    };

    auto first_after(Time time) const { return std::ranges::upper_bound(steps_, time, {}, &Step::from); }

    /// The place of the step that starts at `time`, which is made if need be.
    std::size_t split_at(Time time) {
        const std::size_t next = first_after(time) - steps_.begin();
        if (steps_[next - 1].from == time) return next - 1;
        steps_.insert(steps_.begin() + next, Step{time, steps_[next - 1].free});
        return next;
    }

    void merge_at(std::size_t step) {
        if (step > 0 && steps_[step].free == steps_[step - 1].free) steps_.erase(steps_.begin() + step);
    }

    std::vector<Step> steps_;  // Sorted by time, and no two neighbours are equal.
};

}  // namespace berth
