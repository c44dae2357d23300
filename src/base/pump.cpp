#include "base/pump.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/fd.h"

namespace berth {

bool pump(int from, int to) {
    std::signal(SIGPIPE, SIG_IGN);
    std::array<char, 64 << 10> block;
    for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(::read(from, block.data(), block.size()))) > 0;) {
        if (!write_all(to, {block.data(), static_cast<std::size_t>(count)})) return false;
    }
    return true;
}

void pump_both_ways(int one, int other) {
    const pid_t child = ::fork();
    if (child < 0) return;
    // One that has stopped reading may still have its answer on the way, so only an end of input ends both.
    if (child == 0 ? pump(one, other) : pump(other, one)) {
        for (const int socket : {one, other}) ::shutdown(socket, SHUT_RDWR);
    }
    if (child == 0) ::_exit(0);
    ::waitpid(child, nullptr, 0);
}

}  // namespace berth
