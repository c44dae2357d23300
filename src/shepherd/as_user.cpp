#include "shepherd/as_user.h"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <csignal>

#include <fmt/core.h>

#include "base/process.h"
#include "shepherd/children.h"

namespace berth {
namespace {

Result<> become(const Identity& owner, pid_t shepherd) {
    if (::geteuid() == 0) {
        std::vector<gid_t> groups;
        groups.reserve(owner.group_ids.size());
        for (const Gid group : owner.group_ids) groups.push_back(std::to_underlying(group));
        if (::setgroups(groups.size(), groups.data()) != 0 || ::setgid(std::to_underlying(owner.gid)) != 0) {
            return fail_errno("cannot take the groups of " + owner.user);
        }
    }
    if (::setuid(std::to_underlying(owner.uid)) != 0) return fail_errno("cannot become " + owner.user);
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

Result<> make_folders_above(const std::string& path) {
    for (std::size_t slash = path.find('/', 1); slash != path.npos; slash = path.find('/', slash + 1)) {
        const std::string folder = path.substr(0, slash);
        if (::access(folder.c_str(), F_OK) == 0) continue;
        // Whoever found such a folder would try to remove it.
        if (folder == "~" || folder.ends_with("/~"))
            return fail(path + ": ~ stands for your home only in a shell; write the path out");
        if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
            return fail_errno(fmt::format("{}: cannot make {}", path, folder));
        }
    }
    return {};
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

Result<Fd> open_log(const std::string& path, bool keeps_contents) {
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | (keeps_contents ? 0 : O_TRUNC);
    if (auto log = open_file(path, flags, 0666)) return log;
    BERTH_TRY(make_folders_above(path));
    return open_file(path, flags, 0666);
}

Result<> redirect(int stream, const Fd& file) {
    if (::dup2(file.get(), stream) < 0) return fail_errno("cannot redirect a stream");
    return {};
}

Result<Printed> run_for_output(const std::string& program, std::vector<std::string> words,
                               std::vector<std::string> environment) {
    if (::access(program.c_str(), X_OK) != 0) return fail_errno("cannot run " + program);
    // Not a pipe, which a daemon that the program starts would hold open.
    const Fd printed{::memfd_create("output", MFD_CLOEXEC)};
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDONLY));
    const pid_t child = printed ? ::fork() : -1;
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

}  // namespace berth
