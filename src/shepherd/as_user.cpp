#include "shepherd/as_user.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <climits>
#include <csignal>

#include "base/process.h"

namespace berth {
namespace {

Result<> become(const Identity& owner, pid_t shepherd) {
    BERTH_TRY(become_user(owner.user, owner.uid, owner.gid, owner.group_ids));
    // Until it runs a program, its memory has what the shepherd knew of other users' jobs.
    if (::prctl(PR_SET_DUMPABLE, 0) != 0) return fail_errno("cannot keep debuggers out");
    // Asked for last, because a change of user clears it.
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != shepherd) return fail("the shepherd has gone");
    return {};
}

/// Only root can, and not in every container. A job that keeps the host's name runs all the same.
void take_host_name(const std::string& node) {
    if (::unshare(CLONE_NEWUTS) == 0) std::ignore = ::sethostname(node.data(), node.size());
}

Result<> leave_shepherd(const Assignment& assignment, const std::string& node, pid_t shepherd) {
    BERTH_TRY(assignment.cgroup.join());
    ::setsid();
    if (assignment.is_emulated && node != assignment.surroundings.real_host) take_host_name(node);
    // The shepherd's streams are its sockets and the agent's log.
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDWR));
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) BERTH_TRY(redirect(stream, nothing));
    return become(assignment.job.owner(), shepherd);
}

/// A child that hangs on a file must not keep the shepherd's sockets open.
void close_all_but(int one, int other) {
    unsigned first = STDERR_FILENO + 1;
    for (const int kept : {std::min(one, other), std::max(one, other)}) {
        if (std::cmp_less(kept, first)) continue;
        if (std::cmp_greater(kept, first)) ::close_range(first, kept - 1, 0);
        first = kept + 1;
    }
    ::closefrom(static_cast<int>(first));
}

}  // namespace

Result<Child> fork_as_owner(const Assignment& assignment, const std::string& node,
                            const std::function<ChildExit(Fd)>& work, int kept) {
    Pipe failure = BERTH_TRY(make_pipe(O_NONBLOCK));
    const pid_t shepherd = ::getpid();
    const pid_t child = BERTH_TRY(assignment.cgroup.fork());
    if (child > 0) return Child{child, std::move(failure.reader)};

    close_all_but(failure.writer.get(), kept);
    const Result<> left = leave_shepherd(assignment, node, shepherd);
    const ChildExit exit = left ? work(Fd{kept}) : ChildExit{1, left.error().message};
    std::ignore = write_all(failure.writer.get(), std::string_view{exit.cause}.substr(0, PIPE_BUF));
    ::_exit(exit.status);
}

void take_limits(const std::vector<ProcessLimit>& limits) {
    for (const ProcessLimit& wanted : limits) {
        rlimit limit{};
        if (::getrlimit(wanted.resource, &limit) != 0) continue;
        limit.rlim_cur = std::min<rlim_t>(wanted.value, limit.rlim_max);
        ::setrlimit(wanted.resource, &limit);
    }
}

}  // namespace berth
