/// The shepherd's children. Each becomes the job's owner before it touches anything that the owner named.
#pragma once

#include <functional>
#include <string>

#include "base/fd.h"
#include "shepherd/assignment.h"

namespace berth {

/// How a child ends, if it does not become another program.
struct ChildExit {
    int status = 0;
    std::string cause;
};

struct Child {
    pid_t pid = 0;
    Fd failure;  // Holds the cause, if there was one. Hangs up when the child ends or runs a program.
};

/// Runs `work` in a child that is the job's owner, in the job's cgroup and in a session of its own,
/// on `node`. Of the shepherd's descriptors it has only a copy of `kept`, which `work` is given.
Result<Child> fork_as_owner(const Assignment& assignment, const std::string& node,
                            const std::function<ChildExit(Fd)>& work, int kept = -1);

/// As the user, so that no limit can rise above the node's hard one.
void take_limits(const std::vector<ProcessLimit>& limits);

}  // namespace berth
