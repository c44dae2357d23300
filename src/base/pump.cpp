#include "base/pump.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <vector>

#include "base/fd.h"

namespace berth {

void pump(int from, int to) {
    std::signal(SIGPIPE, SIG_IGN);
    std::array<char, 64 << 10> block;
    for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(::read(from, block.data(), block.size()))) > 0;) {
        if (!write_all(to, {block.data(), static_cast<std::size_t>(count)})) return;
    }
}

void run_until_hang_up(int socket, std::initializer_list<std::function<void()>> works) {
    std::vector<pid_t> children;
    for (const std::function<void()>& work : works) {
        const pid_t child = ::fork();
        if (child > 0) children.push_back(child);
        if (child != 0) continue;
        work();
        ::_exit(0);
    }
    pollfd hang_up{socket, 0};
    if (children.size() == works.size()) TEMP_FAILURE_RETRY(::poll(&hang_up, 1, -1));
    for (const pid_t child : children) {
        ::kill(child, SIGKILL);
        ::waitpid(child, nullptr, 0);
    }
}

// A callee that has stopped reading may still have its answer on the way, so only the end of that ends both ways.
void pump_both_ways(int caller, int callee) {
    const auto ask = [=] {
        pump(caller, callee);
        ::shutdown(callee, SHUT_WR);
    };
    const auto answer = [=] {
        pump(callee, caller);
        ::shutdown(caller, SHUT_RDWR);
    };
    run_until_hang_up(caller, {ask, answer});
}

}  // namespace berth
