/// What tests say of jobs and refusals.
#pragma once

#include <ostream>

#include <gmock/gmock.h>

#include "model/job.h"
#include "model/refusal.h"

namespace berth {

inline void PrintTo(const Job& job, std::ostream* out) {
    *out << display_id(job) << ' ' << to_string(job.state) << ' '
         << (job.run ? job.run->node_list : to_string(job.reason));
}

inline void PrintTo(const Refusal& refusal, std::ostream* out) {
    *out << to_string(refusal.denial) << ": " << refusal.hint;
}

// NOLINTBEGIN: the names and members are those that GoogleMock's macro makes.
MATCHER_P(Waits, reason, "") { return arg.state == JobState::Pending && arg.reason == reason; }
MATCHER_P(RunsOn, nodes, "") { return arg.state == JobState::Running && arg.run->node_list == nodes; }
MATCHER_P(Is, state, "") { return arg.state == state; }

MATCHER_P(IsRefused, denial, "") {
    if (!arg) *result_listener << testing::PrintToString(arg.error());
    return !arg && arg.error().denial == denial;
}
// NOLINTEND

}  // namespace berth
