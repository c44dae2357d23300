#include "agent/health_check.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include <fmt/core.h>

#include "base/process.h"
#include "base/text.h"
#include "net/log.h"

namespace berth {
namespace {

constexpr Duration time_limit = 60s;
constexpr std::size_t most_logged_bytes = 2048;

[[noreturn]] void become(std::string program, std::vector<std::string> environment, int output,
                         const sigset_t& blocked) {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::sigprocmask(SIG_UNBLOCK, &blocked, nullptr);
    std::signal(SIGPIPE, SIG_DFL);
    ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    ::dup2(output, STDOUT_FILENO);
    ::dup2(output, STDERR_FILENO);
    std::vector command{std::move(program)};
    ::execve(command[0].c_str(), pointers_to(command).data(), pointers_to(environment).data());
    std::ignore = write_all(STDERR_FILENO, std::strerror(errno));
    ::_exit(127);
}

/// Fails with how it ended, and with the start of its output as the hint.
Result<> run_program(const std::string& program, std::vector<std::string> environment) {
    sigset_t child_ended;
    ::sigemptyset(&child_ended);
    ::sigaddset(&child_ended, SIGCHLD);
    ::sigprocmask(SIG_BLOCK, &child_ended, nullptr);
    const Fd output = BERTH_TRY(memory_file("output"));
    const pid_t child = ::fork();
    if (child < 0) return fail_errno("could not start");
    if (child == 0) become(program, std::move(environment), output.get(), child_ended);

    const timespec limit{.tv_sec = time_limit.count()};
    siginfo_t end{};
    // It is reaped only after its group is killed, so that the number cannot be another's by then.
    while (::waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0) {
        if (::sigtimedwait(&child_ended, nullptr, &limit) < 0 && errno == EAGAIN) break;
    }
    ::kill(-child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    if (end.si_code == CLD_EXITED && end.si_status == 0) return {};

    const std::string said = read_start(output.get(), most_logged_bytes);
    if (end.si_pid == 0) return fail(fmt::format("was killed after {} seconds", time_limit.count()), said);
    return fail(fmt::format("ended with {} {}", end.si_code == CLD_EXITED ? "status" : "signal", end.si_status), said);
}

}  // namespace

void HealthCheck::configure(const NodeRules& rules, std::vector<std::string> nodes) {
    rules_ = rules;
    nodes_ = std::move(nodes);
    if (rules_.health_check.empty() || nodes_.empty()) return next_.cancel();
    if (!std::exchange(has_run_, true)) {
        run();
        is_awaited_ = errand_.is_running();
    }
    schedule();
}

// By the wall clock, so that all nodes pause at the same moment and a parallel job is held up only once.
void HealthCheck::schedule() {
    if (rules_.health_interval == 0s) return next_.cancel();
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    next_.set(rules_.health_interval - now % rules_.health_interval, [this] {
        if (handlers_.is_wanted(rules_.health_scope)) run();
        schedule();
    });
}

void HealthCheck::run() {
    std::vector<std::string> arguments{"check-health", dir_.path(), rules_.health_check};
    arguments.insert(arguments.end(), nodes_.begin(), nodes_.end());
    errand_.run(std::move(arguments), (time_limit + 5s) * std::ssize(nodes_), [this](const Errand::Outcome& outcome) {
        if (!outcome.output.empty()) log::warn(trim(outcome.output));
        if (outcome.is_overdue) log::warn("HealthCheckProgram hangs, and cannot be killed");
        if (std::exchange(is_awaited_, false)) handlers_.first_ended();
    });
}

Result<> check_health(const StateDir& dir, const std::string& program, std::span<const std::string> nodes) {
    for (const std::string& node : nodes) {
        const Result<> ran = run_program(
            program,
            {"SLURMD_NODENAME=" + node, "BERTH_STATE_DIR=" + dir.path(), "BERTH_HOST=" + real_hostname(),
             fmt::format("PATH={}:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", own_folder())});
        if (ran) continue;
        const std::string_view said = trim(ran.error().hint);
        BERTH_TRY(write_all(STDOUT_FILENO, fmt::format("HealthCheckProgram on {} {}{}{}\n", node, ran.error().message,
                                                       said.empty() ? "" : ": ", said)));
    }
    return {};
}

}  // namespace berth
