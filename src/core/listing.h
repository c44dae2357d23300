/// The unfinished jobs as squeue and scontrol see them, a chunk at a time.
#pragma once

#include "core/state.h"

namespace berth {

class Listing {
public:
    Listing(const State& state, const Caller& caller, const proto::ListJobs& request);

    /// Looks at a bounded number of jobs, so that no listing can stall the scheduler.
    proto::Reply next_chunk(State& state);
    bool is_done() const { return is_done_; }

    /// The part of the listing that the store has, if there is one.
    std::optional<HistoryQuery> remainder(const State& state) const;

private:
    bool is_hidden(const State& state, const Job& job) const;

    JobFilter filter_;
    Projection projection_;
    bool with_forecasts_ = false;
    bool with_priorities_ = false;
    std::vector<std::string> hidden_;
    std::optional<std::vector<JobId>> candidates_;  // From an index, descending. Otherwise all jobs are.
    JobFilter rest_of_filter_;                      // What is left to ask of each.
    JobId next_{};
    bool is_done_ = false;
};

}  // namespace berth
