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
        const std::size_t next = first_after(when.from) - steps_.begin();
        Amount least = steps_[next - 1].free;
        for (auto fall = std::ranges::lower_bound(falls_, next);
             fall != falls_.end() && steps_[*fall].from < when.until; ++fall)
            keep_least(least, steps_[*fall].free);
        return least;
    }

    std::optional<Time> next_change(Time after) const {
        const auto step = after == always ? steps_.begin() + 1 : first_after(after);
        return step == steps_.end() ? std::nullopt : std::optional{step->from};
    }

    /// The first change after `after` from which `is_enough` holds for all of `length`.
    std::optional<Time> next_stretch(Time after, Duration length, auto is_enough) const {
        std::optional<Time> start;
        for (auto step = first_after(after); step != steps_.end() && (!start || step->from < *start + length); ++step) {
            if (!is_enough(step->free))
                start.reset();
            else if (!start)
                start = step->from;
        }
        return start;
    }

    /// Adds `change`, which is negative to take something, throughout `when`.
    void add(const Amount change, Interval when) {
        const std::size_t first = split_at(when.from);
        const std::size_t last = split_at(when.until);
        for (std::size_t step = first; step < last; ++step) steps_[step].free += change;
        mend_at(last);
        if (first < last) mend_at(first);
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
        for (auto fall = std::ranges::lower_bound(falls_, next); fall != falls_.end(); ++fall) ++*fall;
        return next;
    }

    /// After a change to how a step differs from the one before it.
    void mend_at(std::size_t step) {
        if (step == 0) return;
        auto fall = std::ranges::lower_bound(falls_, step);
        if (fall != falls_.end() && *fall == step) fall = falls_.erase(fall);
        const Amount& before = steps_[step - 1].free;
        Amount least = steps_[step].free;
        if (least == before) {
            steps_.erase(steps_.begin() + step);
            for (; fall != falls_.end(); ++fall) --*fall;
        } else if (keep_least(least, before); least != before) {
            falls_.insert(fall, step);
        }
    }

    std::vector<Step> steps_;  // Sorted by time, and no two neighbours are equal.
    // The places of those that have less of something than the one before. Only a promise makes one, so
    // they are few even where thousands of jobs share a node.
    std::vector<std::size_t> falls_;
};

}  // namespace berth
