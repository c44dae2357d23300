#include "shepherd/logins.h"

#include <csignal>

#include "shepherd/descendants.h"

namespace berth {

Result<> Logins::adopt(pid_t process, const JobCgroup& cgroup) {
    std::erase_if(sessions_, [](const auto& session) { return session.second.has_ended(); });
    PidFd held = BERTH_TRY(PidFd::open(process));
    BERTH_TRY(cgroup.adopt(process));
    sessions_.emplace_back(process, std::move(held));
    return {};
}

void Logins::signal(int number) const {
    for (const auto& [process, held] : sessions_) {
        if (!held.has_ended()) signal_descendants(process, number);
    }
}

void Logins::kill_all() {
    for (const auto& [process, held] : std::exchange(sessions_, {})) {
        // Stopped, it keeps its id and its children while they are found.
        held.signal(SIGSTOP);
        if (!held.has_ended()) signal_descendants(process, SIGKILL);
        held.signal(SIGKILL);
    }
}

}  // namespace berth
