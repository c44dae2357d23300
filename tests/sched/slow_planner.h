/// The planner's rule, carried out by brute force. It remembers nothing, and shares with the real
/// planner only `place`, which placement_test.cpp holds against every subset of nodes. Of limits it knows
/// those on what runs at once, and of reservations those of nodes that do not recur.
#pragma once

#include <map>
#include <vector>

#include "core/state.h"

namespace berth {

class SlowPlanner {
public:
    /// Copies the running and the waiting jobs.
    SlowPlanner(const State& state, Time now);

    /// Starts the first job that may start, if there is one.
    std::optional<std::pair<JobId, Booking>> start_next();

    /// When each job with a promise would start, among the jobs ahead of `behind`, or among all.
    std::map<JobId, Time> promises(std::optional<JobId> behind = {}) const;

private:
    struct Entry {
        JobId job{};
        Option option;
        double score = 0;
    };
    struct Plan {
        std::vector<Booking> bookings;
        std::map<JobId, Time> starts;
        std::vector<Option> promised;
        std::map<std::uint32_t, std::uint32_t> depths;
    };

    std::optional<Booking> fit(const Plan& plan, const Option& option, Time start) const;
    void promise(Plan& plan, const Entry& entry) const;

    bool is_within_limits(const Option& option, std::span<const Option> beside) const;

    const Inventory& inventory_;
    NodeSet available_;
    Time now_;
    std::vector<Booking> running_;
    std::vector<std::pair<const Payer*, Quantities>> holders_;
    std::vector<Entry> entries_;  // In order of priority. A job that has started has none.
};

}  // namespace berth
