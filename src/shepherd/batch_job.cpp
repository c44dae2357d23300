#include "shepherd/batch_job.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>

#include <fmt/format.h>

#include "api/convert.h"
#include "shepherd/as_user.h"
#include "shepherd/descendants.h"
#include "syntax/date.h"

namespace berth {
namespace {

using Clock = std::chrono::system_clock;

/// A process that forks while its tree is killed may be missed, so killing goes on until none is left.
constexpr auto between_kills = 50ms;
/// A warning that is due at the start would kill the script.
constexpr auto time_to_set_traps = 3s;

struct Child {
    pid_t pid = 0;
    Fd failure;  // Holds the error's text, if there was one. Hangs up when the child ends or runs a program.
};

template <class Work>
Result<Child> fork_to(Work work) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return fail_errno("cannot make a pipe");
    Child child{.failure = Fd{ends[0]}};
    const Fd child_end{ends[1]};
    child.pid = ::fork();
    if (child.pid < 0) return fail_errno("cannot start a process");
    if (child.pid > 0) return child;

    // A child that hangs on a file must not keep the shepherd's sockets open.
    constexpr int report = STDERR_FILENO + 1;
    if (child_end.get() != report) ::dup3(child_end.get(), report, O_CLOEXEC);
    ::closefrom(report + 1);
    const ChildExit exit = work();
    std::ignore = write_all(report, std::string_view{exit.cause}.substr(0, PIPE_BUF));
    ::_exit(exit.status);
}

Result<> save_script(const std::string& path, const std::string& script, const Identity& owner) {
    if (script.empty()) return fail("the job's script is no longer stored");
    const Fd file = BERTH_TRY(open_file(path, O_WRONLY | O_CREAT | O_EXCL, 0500));
    if (const auto written = write_all(file.get(), script); !written)
        return fail(fmt::format("{}: {}", path, written.error().message));
    if (::fchown(file.get(), std::to_underlying(owner.uid), -1) != 0) return fail_errno(path);
    return {};
}

std::chrono::microseconds to_duration(timeval time) {
    return Duration{time.tv_sec} + std::chrono::microseconds{time.tv_usec};
}

std::string_view cause_of(JobState why) {
    switch (why) {
        case JobState::Timeout: return " DUE TO TIME LIMIT";
        case JobState::Requeued: return " DUE TO JOB REQUEUE";
        case JobState::NodeFail: return " DUE TO NODE FAILURE";
        default: return "";
    }
}

}  // namespace

BatchJob::BatchJob(const proto::Launch& launch, const Surroundings& surroundings, std::string script_path)
    : kill_wait_{launch.kill_wait()}, script_path_{std::move(script_path)} {
    std::vector<Job> jobs;
    decode_jobs(launch.job(), jobs);
    job_ = std::move(jobs.at(0));
    if (const auto started = start(decoded<Payload>(launch.payload()), surroundings); !started) {
        ending_.exit.code = 1;
        ending_.explanation = started.error().message;
    }
    obey(launch.control());
}

BatchJob::~BatchJob() { ::unlink(script_path_.c_str()); }

Result<> BatchJob::start(const Payload& payload, const Surroundings& surroundings) {
    BERTH_TRY(save_script(script_path_, payload.script, job_.owner()));
    Child child = BERTH_TRY(fork_to([&] { return become_script(job_, payload, surroundings, script_path_); }));
    script_ = child.pid;
    failure_ = std::move(child.failure);
    return {};
}

void BatchJob::obey(const proto::Control& control) {
    if (control.has_stop()) return stop(static_cast<JobState>(control.stop()));
    if (stopped_for_) return;
    deadline_.reset();
    warn_at_.reset();
    if (control.has_deadline()) deadline_ = Time{Duration{control.deadline()}};
    if (control.has_warn_at()) {
        const Time asked{Duration{control.warn_at()}};
        warn_at_ = std::max<Moment>(asked, started_ + time_to_set_traps);
        // A longer limit earns another warning.
        if (asked > Clock::now()) has_warned_ = false;
    }
    if (std::exchange(is_suspended_, control.suspended()) != control.suspended())
        signal_descendants(is_suspended_ ? SIGSTOP : SIGCONT);
}

void BatchJob::signal(int number, bool to_descendants) const {
    if (to_descendants) {
        signal_descendants(number);
    } else if (script_ != 0) {
        ::kill(script_, number);
    }
}

void BatchJob::stop(JobState why) {
    if (stopped_for_ || script_ == 0) return;
    stopped_for_ = why;
    deadline_.reset();
    warn_at_.reset();
    announce(why);
    signal_descendants(SIGTERM);
    signal_descendants(SIGCONT);
    kill_at_ = Clock::now() + kill_wait_;
}

void BatchJob::announce(JobState why) const {
    const std::string line = fmt::format("*** JOB {} ON {} CANCELLED AT {}{} ***", job_.id, job_.run->batch_host,
                                         format_date(wall_clock()), cause_of(why));
    if (const auto writer = fork_to([&] { return leave_note(job_, line); })) {
        // The note goes ahead of the job's last words, unless its file system hangs.
        pollfd written{writer->failure.get(), POLLIN};
        ::poll(&written, 1, 1000);
    }
}

std::optional<Ending> BatchJob::tend() {
    if (!reap()) return ending();
    const Moment now = Clock::now();
    if (warn_at_ && now >= *warn_at_) {
        warn_at_.reset();
        const WarningSignal& warning = *job_.request().warning;
        if (!std::exchange(has_warned_, true) && warning.batch_shell) signal(warning.number, false);
    }
    if (deadline_ && now >= *deadline_) {
        deadline_.reset();
        stop(JobState::Timeout);
    }
    // What the script leaves behind ends with it.
    if (script_ == 0 || (kill_at_ && now >= *kill_at_)) {
        signal_descendants(SIGKILL);
        kill_at_ = now + between_kills;
    }
    return std::nullopt;
}

std::optional<BatchJob::Moment> BatchJob::next_due() const {
    std::optional<Moment> due;
    for (const auto& each : {deadline_, warn_at_, kill_at_}) {
        if (each && (!due || *each < *due)) due = each;
    }
    return due;
}

bool BatchJob::reap() {
    while (true) {
        int status = 0;
        rusage used{};
        const pid_t child = ::wait4(-1, &status, WNOHANG | __WALL, &used);
        if (child <= 0) return child == 0;
        Usage& usage = ending_.usage;
        usage.user_cpu += to_duration(used.ru_utime);
        usage.system_cpu += to_duration(used.ru_stime);
        usage.max_rss_kib = std::max<std::uint64_t>(usage.max_rss_kib, used.ru_maxrss);
        if (child != script_) continue;
        script_ = 0;
        if (WIFEXITED(status)) ending_.exit.code = WEXITSTATUS(status);
        if (WIFSIGNALED(status)) ending_.exit.signal = WTERMSIG(status);
    }
}

Ending BatchJob::ending() {
    if (failure_) ending_.explanation = read_all(failure_.get(), PIPE_BUF).value_or("");
    ending_.time = wall_clock();
    ending_.outcome = stopped_for_.value_or(ending_.exit == ExitStatus{} ? JobState::Completed : JobState::Failed);
    return ending_;
}

}  // namespace berth
