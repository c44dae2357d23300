/// The SSH sessions that have joined a job, and that end with it.
#pragma once

#include <vector>

#include "base/pidfd.h"
#include "contain/job_cgroup.h"

namespace berth {

class Logins {
public:
    /// `process` is the session's sshd, before it has started anything.
    Result<> adopt(pid_t process, const JobCgroup& cgroup);

    /// To what the sessions run, and not to their sshd.
    void signal(int number) const;

    /// For a host without cgroups, where nothing else would.
    void kill_all();

private:
    std::vector<std::pair<pid_t, PidFd>> sessions_;
};

}  // namespace berth
