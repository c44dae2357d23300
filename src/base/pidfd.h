/// A hold on a process that is not a child. Unlike its id, it can never come to mean another.
#pragma once

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "base/fd.h"

namespace berth {

class PidFd {
public:
    static Result<PidFd> open(pid_t process) {
        Fd fd{static_cast<int>(::syscall(SYS_pidfd_open, process, 0))};
        if (!fd) return fail_errno("cannot get hold of a process");
        return PidFd{std::move(fd)};
    }

    void signal(int number) const { ::syscall(SYS_pidfd_send_signal, fd_.get(), number, nullptr, 0); }

    bool ends_within(std::chrono::milliseconds patience) const {
        pollfd end{fd_.get(), POLLIN};
        return TEMP_FAILURE_RETRY(::poll(&end, 1, std::max<int>(0, patience.count()))) > 0;
    }
    bool has_ended() const { return ends_within({}); }

private:
    explicit PidFd(Fd fd) : fd_{std::move(fd)} {}

    Fd fd_;
};

}  // namespace berth
