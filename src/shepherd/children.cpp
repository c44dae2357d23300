#include "shepherd/children.h"

#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/process.h"
#include "model/job_request.h"

namespace berth {

Harvest reap_children() {
    Harvest harvest;
    while (true) {
        int status = 0;
        rusage used{};
        const pid_t child = ::wait4(-1, &status, WNOHANG | __WALL, &used);
        harvest.is_any_left = child == 0;
        if (child <= 0) return harvest;
        harvest.deaths.push_back({child, ExitStatus::from_wait(status), used});
    }
}

ExitStatus await_child(pid_t child) {
    int status = 0;
    TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
    return ExitStatus::from_wait(status);
}

Result<Printed> run_for_output(const std::string& program, std::vector<std::string> words,
                               std::vector<std::string> environment) {
    if (::access(program.c_str(), X_OK) != 0) return fail_errno("cannot run " + program);
    // Not a pipe, which a daemon that the program starts would hold open.
    const Fd printed = BERTH_TRY(memory_file("output"));
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDONLY));
    const pid_t child = ::fork();
    if (child < 0) return fail_errno("cannot start " + program);
    if (child == 0) {
        unblock_all_signals();
        if (redirect(STDIN_FILENO, nothing) && redirect(STDOUT_FILENO, printed))
            ::execve(program.c_str(), pointers_to(words).data(), pointers_to(environment).data());
        ::_exit(127);
    }
    const ExitStatus exit = await_child(child);
    ::lseek(printed.get(), 0, SEEK_SET);
    return Printed{exit, BERTH_TRY(read_all(printed.get(), max_environment_bytes))};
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
