/// Adds up what was used in a period, from the jobs of the history.
#pragma once

#include <map>
#include <span>

#include "api/history_query.h"
#include "model/records.h"

namespace berth {

class UsageSum {
public:
    /// The period must not reach into the future.
    UsageSum(Interval period, Sight sight) : period_{period}, sight_{std::move(sight)} {}

    Interval period() const { return period_; }
    /// Finds every job that `add` should be given.
    HistoryQuery query() const;

    void add(const Job& job);

    /// `capacities` ascend, from the last before the period on.
    UsageReport report(std::span<const Capacity> capacities) const;

private:
    double seconds_within(Time from, Time until) const;

    Interval period_;
    Sight sight_;
    std::map<std::pair<std::string, std::string>, Quantities> by_account_and_user_;
    Quantities allocated_;
    Quantities waited_;
};

}  // namespace berth
