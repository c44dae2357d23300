/// What a runner's child does to become a task, or a task's epilog.
#pragma once

#include <string>
#include <vector>

#include "model/variables.h"
#include "shepherd/assignment.h"
#include "shepherd/step/streams.h"

namespace berth {

/// A step's part on one node, as the controller and srun have described it.
struct StepPart {
    const Assignment& assignment;
    const Step& step;
    std::uint32_t place = 0;
    proto::StartTasks start;
    Variables variables{""};  // Those that the tasks have in common.

    const StepShare& share() const { return step.shares[place]; }
    bool has_epilog() const { return !start.task_epilog().empty() || !assignment.rules.task_epilog.empty(); }
};

struct TaskName {
    std::uint32_t rank = 0;
    std::uint32_t local = 0;  // Its place among the node's tasks.
};

/// Both change `part`, which is the child's own copy. `further` are entries for the environment.
[[noreturn]] void become_task(StepPart& part, TaskName name, const Streams::Ends& ends, bool has_terminal,
                              std::span<const std::string> further);
[[noreturn]] void become_epilog(StepPart& part, TaskName name, pid_t task);

}  // namespace berth
