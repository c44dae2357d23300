#include "cli/live/waiting.h"

#include <fcntl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>

namespace berth::cli {

void wait_for(std::span<pollfd> watched, Instant deadline) {
    const Instant now = Clock::now();
    const std::chrono::nanoseconds left = std::max(deadline, now) - now;
    const timespec timeout{left / 1s, (left % 1s).count()};
    ::ppoll(watched.data(), watched.size(), deadline == never ? nullptr : &timeout, nullptr);
}

void Backoff::put_off() {
    due_ = Clock::now() + pause_;
    pause_ = std::min<std::chrono::microseconds>(2 * pause_, 250ms);
}

Result<SignalQueue> SignalQueue::open(std::initializer_list<int> numbers) {
    sigset_t set;
    ::sigemptyset(&set);
    for (const int number : numbers) ::sigaddset(&set, number);
    if (struct sigaction action{}; ::sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
        ::sigdelset(&set, SIGHUP);

    SignalQueue queue;
    queue.fd_ = Fd{::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)};
    if (!queue.fd_ || ::sigprocmask(SIG_BLOCK, &set, &queue.former_mask_) != 0)
        return fail_errno("cannot watch for signals");
    return queue;
}

std::optional<int> SignalQueue::next() {
    signalfd_siginfo signal{};
    if (::read(fd_.get(), &signal, sizeof signal) != sizeof signal) return std::nullopt;
    return signal.ssi_signo;
}

void reserve_standard_streams() {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
        if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
    }
}

}  // namespace berth::cli
