#include "shepherd/as_user.h"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include <fmt/format.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"

namespace berth {
namespace {

Result<> become(const Identity& owner) {
    const pid_t shepherd = ::getppid();
    const uid_t uid = std::to_underlying(owner.uid);
    if (::geteuid() == 0) {
        std::vector<gid_t> groups;
        groups.reserve(owner.group_ids.size());
        for (const Gid group : owner.group_ids) groups.push_back(std::to_underlying(group));
        if (::setgroups(groups.size(), groups.data()) != 0 || ::setgid(std::to_underlying(owner.gid)) != 0) {
            return fail_errno("cannot take the groups of " + owner.user);
        }
    }
    if (::setuid(uid) != 0) return fail_errno("cannot become " + owner.user);
    // Asked for last, because a change of user clears it.
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != shepherd) return fail("the shepherd has gone");
    return {};
}

/// Only root can, and not in every container. A job that keeps the host's name runs all the same.
void take_host_name(const std::string& node) {
    if (::unshare(CLONE_NEWUTS) == 0) std::ignore = ::sethostname(node.data(), node.size());
}

/// As the user, so that no limit can rise above the node's hard one.
void take_limits(const std::vector<ProcessLimit>& limits) {
    for (const ProcessLimit& wanted : limits) {
        rlimit limit{};
        if (::getrlimit(wanted.resource, &limit) != 0) continue;
        limit.rlim_cur = std::min<rlim_t>(wanted.value, limit.rlim_max);
        ::setrlimit(wanted.resource, &limit);
    }
}

Result<> make_folders_above(const std::string& path) {
    for (std::size_t slash = path.find('/', 1); slash != path.npos; slash = path.find('/', slash + 1)) {
        const std::string folder = path.substr(0, slash);
        if (::access(folder.c_str(), F_OK) == 0) continue;
        // Whoever found such a folder would try to remove it.
        if (folder.ends_with("/~")) return fail(path + ": ~ stands for your home only in a shell; write the path out");
        if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
            return fail_errno(fmt::format("{}: cannot make {}", path, folder));
        }
    }
    return {};
}

/// Always for appending, so that the streams and Berth's notes never overwrite each other.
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

Result<> open_logs(const Job& job) {
    const bool keeps_contents = job.files->append.value_or(false);
    const std::string output_path = stream_path(job, Stream::Output);
    const std::string error_path = stream_path(job, Stream::Error);
    const Fd output = BERTH_TRY(open_log(output_path, keeps_contents));
    BERTH_TRY(redirect(STDOUT_FILENO, output));
    BERTH_TRY(redirect(STDERR_FILENO, output));
    if (error_path == output_path) return {};
    return redirect(STDERR_FILENO, BERTH_TRY(open_log(error_path, keeps_contents)));
}

/// What the owner's login shell exports, in the form of `Payload::environment`.
Result<std::string> login_environment(const Identity& owner) {
    constexpr std::string_view divider = "BERTH-ENVIRONMENT\n";  // A profile may print things of its own.
    std::vector<std::string> command{"-" + owner.shell.substr(owner.shell.rfind('/') + 1), "-c",
                                     "echo BERTH-ENVIRONMENT; /usr/bin/env -0"};
    std::vector<std::string> basics{"HOME=" + owner.home, "USER=" + owner.user, "LOGNAME=" + owner.user,
                                    "SHELL=" + owner.shell, "PATH=/usr/local/bin:/usr/bin:/bin"};

    // Not a pipe, which a daemon that the profile starts would hold open.
    const Fd printed{::memfd_create("environment", MFD_CLOEXEC)};
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDWR));
    const pid_t shell = printed ? ::fork() : -1;
    if (shell < 0) return fail_errno("cannot start a login shell");
    if (shell == 0) {
        std::ignore = ::chdir(owner.home.c_str());
        if (redirect(STDIN_FILENO, nothing) && redirect(STDOUT_FILENO, printed) && redirect(STDERR_FILENO, nothing)) {
            ::execve(owner.shell.c_str(), pointers_to(command).data(), pointers_to(basics).data());
        }
        ::_exit(1);
    }
    ::waitpid(shell, nullptr, 0);
    ::lseek(printed.get(), 0, SEEK_SET);
    const std::string text = BERTH_TRY(read_all(printed.get(), max_environment_bytes));
    if (const std::size_t start = text.find(divider); start != text.npos) return text.substr(start + divider.size());

    // An account whose shell refuses logins still has a home and a name.
    std::string entries;
    for (const std::string& entry : basics) entries.append(entry) += '\0';
    return entries;
}

Result<> take_up_post(const Job& job, const Payload& payload, const Surroundings& surroundings) {
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::setsid();
    if (job.run->batch_host != surroundings.real_host) take_host_name(job.run->batch_host);
    // The shepherd's streams are its socket and the agent's log.
    const Fd nothing = BERTH_TRY(open_file("/dev/null", O_RDWR));
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) BERTH_TRY(redirect(stream, nothing));
    BERTH_TRY(become(job.owner()));
    ::umask(payload.umask);

    const std::string& folder = job.files->work_dir;
    if (::chdir(folder.c_str()) != 0) {
        const auto failure = fail_errno("cannot work in " + folder);
        // For the error to be seen in. Missing folders are not made, since they could include this one.
        const auto log = open_file(stream_path(job, Stream::Error), O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY, 0666);
        if (log) BERTH_TRY(redirect(STDERR_FILENO, *log));
        return failure;
    }
    BERTH_TRY(open_logs(job));
    return redirect(STDIN_FILENO, BERTH_TRY(open_file(stream_path(job, Stream::Input), O_RDONLY | O_NOCTTY)));
}

Result<ChildExit> run_script(const Job& job, const Payload& payload, const Surroundings& surroundings,
                             const std::string& script) {
    BERTH_TRY(take_up_post(job, payload, surroundings));
    const std::string inherited =
        (payload.login_environment ? BERTH_TRY(login_environment(job.owner())) : "") + payload.environment;
    std::vector<std::string> environment = job_environment(job, surroundings, inherited, ::getpid());
    std::vector<std::string> command{script};
    command.insert(command.end(), payload.arguments.begin(), payload.arguments.end());
    const std::vector<char*> words = pointers_to(command);
    const std::vector<char*> entries = pointers_to(environment);
    take_limits(payload.limits);
    ::execve(script.c_str(), words.data(), entries.data());

    const int error = errno;
    const std::string_view first_line = std::string_view{payload.script}.substr(0, payload.script.find('\n'));
    const std::string culprit =
        error == ENOENT ? fmt::format("bad interpreter({:.256})", trim(first_line.substr(first_line.find('!') + 1)))
                        : script;
    return ChildExit{error, fmt::format("execve(): {}: {}", culprit, std::strerror(error))};
}

/// Tools search a job's output for the words with which Slurm's own daemon begins.
Result<> write_error(int log, const Job& job, const std::string& text) {
    return write_all(log, fmt::format("slurmstepd-{}: error: {}\n", job.run->batch_host, text));
}

}  // namespace

ChildExit become_script(const Job& job, const Payload& payload, const Surroundings& surroundings,
                        const std::string& script) {
    const Result<ChildExit> tried = run_script(job, payload, surroundings, script);
    const ChildExit exit = tried ? *tried : ChildExit{1, tried.error().message};
    std::ignore = write_error(STDERR_FILENO, job, exit.cause);
    return exit;
}

ChildExit leave_note(const Job& job, const std::string& line) {
    if (!become(job.owner())) return {1};
    const auto log = open_file(stream_path(job, Stream::Error), O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK);
    return {log && write_error(log->get(), job, line) ? 0 : 1};
}

}  // namespace berth
