/// The REASON that squeue shows for a job in the planner's queue.
#pragma once

#include <map>

#include "core/state.h"

namespace berth {

/// Valid until the state next changes.
class Reasons {
public:
    explicit Reasons(State& state);

    Reason of(const Job& job) const;

private:
    /// What keeps all jobs of a group waiting, wherever they are in line.
    std::optional<Reason> obstacle_to(JobId job, std::size_t option) const;
    /// The same, apart from limits.
    std::optional<Reason> obstacle_to(const Option& option) const;
    std::optional<Reason> fence_against(const Shape& shape, Duration limit) const;

    State& state_;
    std::vector<JobId> first_in_line_;
    mutable std::map<std::pair<const Shape*, Duration>, std::optional<Reason>> fenced_;
};

}  // namespace berth
