#include "shepherd/children.h"

#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace berth {
namespace {

ExitStatus exit_of(int status) {
    if (WIFSIGNALED(status)) return {.signal = static_cast<std::uint32_t>(WTERMSIG(status))};
    return {.code = static_cast<std::uint32_t>(WEXITSTATUS(status))};
}

}  // namespace

Harvest reap_children() {
    Harvest harvest;
    while (true) {
        int status = 0;
        rusage used{};
        const pid_t child = ::wait4(-1, &status, WNOHANG | __WALL, &used);
        harvest.is_any_left = child == 0;
        if (child <= 0) return harvest;
        harvest.deaths.push_back({child, exit_of(status), used});
    }
}

ExitStatus await_child(pid_t child) {
    int status = 0;
    TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
    return exit_of(status);
}

Result<Fd> watch_signals(std::initializer_list<int> numbers) {
    sigset_t watched;
    ::sigemptyset(&watched);
    for (const int number : numbers) ::sigaddset(&watched, number);
    ::sigprocmask(SIG_BLOCK, &watched, nullptr);
    Fd watch{::signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK)};
    if (!watch) return fail_errno("cannot watch for signals");
    return watch;
}

int take_signal(const Fd& watch) {
    signalfd_siginfo signal{};
    return ::read(watch.get(), &signal, sizeof signal) == sizeof signal ? static_cast<int>(signal.ssi_signo) : 0;
}

void block_all_signals() {
    sigset_t all;
    ::sigfillset(&all);
    ::sigprocmask(SIG_SETMASK, &all, nullptr);
}

void unblock_all_signals() {
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace berth
