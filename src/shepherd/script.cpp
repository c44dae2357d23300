#include "shepherd/script.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include <fmt/core.h>

#include "api/login_basics.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "shepherd/environment.h"
#include "shepherd/notices.h"
#include "shepherd/task_hooks.h"

namespace berth {
namespace {

constexpr mode_t script_mode = 0700;

/// Making a file costs more than the fork, so the last job's is used again. Not if it was another user's, or its owner
/// has linked it or changed its mode.
Result<Fd> script_file(const std::string& path, Uid owner) {
    Fd file{::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK)};  // Its owner may hold a lease.
    struct stat last{};
    if (::fstat(file.get(), &last) == 0 && Uid{last.st_uid} == owner && last.st_nlink == 1 &&
        last.st_mode == (S_IFREG | script_mode))
        return file;
    ::unlink(path.c_str());
    file = BERTH_TRY(open_file(path, O_WRONLY | O_CREAT | O_EXCL, script_mode));
    if (::fchown(file.get(), std::to_underlying(owner), -1) != 0) return fail_errno(path);
    return file;
}

Result<> save_script(const std::string& path, const std::string& script, const Identity& owner) {
    if (script.empty()) return fail("the job's script is no longer stored");
    const Fd file = BERTH_TRY(script_file(path, owner.uid));
    if (const auto written = write_all(file.get(), script); !written)
        return fail(fmt::format("{}: {}", path, written.error().message));
    if (::ftruncate(file.get(), std::ssize(script)) != 0) return fail_errno(path);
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
std::string login_environment(const Identity& owner) {
    constexpr std::string_view divider = "BERTH-ENVIRONMENT\n";  // A profile may print things of its own.
    const std::vector<std::string> basics = login_basics(owner);
    std::ignore = ::chdir(owner.home.c_str());
    const Result<Printed> printed = run_for_output(
        owner.shell, {"-" + base_name(owner.shell), "-c", "echo BERTH-ENVIRONMENT; /usr/bin/env -0"}, basics);
    const std::size_t start = printed ? printed->text.find(divider) : std::string::npos;
    if (start != std::string::npos) return printed->text.substr(start + divider.size());

    // An account whose shell refuses logins still has a home and a name.
    std::string entries;
    for (const std::string& entry : basics) entries.append(entry) += '\0';
    return entries;
}

/// For the script and its hooks. It may run the owner's shell, so only their process may ask.
Variables variables_of(const Assignment& assignment, const Payload& payload) {
    const std::string login = payload.login_environment ? login_environment(assignment.job.owner()) : "";
    return script_environment(assignment, login + payload.environment);
}

Result<> take_up_post(const Job& job) {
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

/// Returns only if this process cannot become the script.
Result<ChildExit> become_script(const Assignment& assignment, const Payload& payload) {
    const Job& job = assignment.job;
    unblock_all_signals();
    ::umask(payload.umask);
    Variables variables = variables_of(assignment, payload);
    variables.set("SLURM_TASK_PID", ::getpid());
    BERTH_TRY(take_up_post(job));
    BERTH_TRY(run_task_prolog(assignment.rules.task_prolog, variables));

    const std::string& script = assignment.surroundings.script;
    std::vector<std::string> environment = variables.entries();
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

}  // namespace

Script::Script(const Assignment& assignment, Payload payload) : assignment_{assignment}, payload_{std::move(payload)} {
    if (const auto started = assignment_.job.is_transfer() ? start_transfer() : start(); !started) {
        exit_.code = 1;
        explanation_ = started.error().message;
    }
}

Result<> Script::start() {
    const Job& job = assignment_.job;
    BERTH_TRY(save_script(assignment_.surroundings.script, payload_.script, job.owner()));
    script_ = BERTH_TRY(fork_as_owner(assignment_, job.run->batch_host, [&](Fd) {
        const Result<ChildExit> tried = become_script(assignment_, payload_);
        ChildExit exit = tried ? *tried : ChildExit{1, tried.error().message};
        std::ignore = write_all(STDERR_FILENO, error_line(job.run->batch_host, exit.cause));
        return exit;
    }));
    if (assignment_.rules.task_epilog.empty()) payload_ = {};
    return {};
}

Result<> Script::start_transfer() {
    const Job& job = assignment_.job;
    progress_ = BERTH_TRY(memory_file("progress"));
    const auto work = [&](Fd progress) {
        ::umask(payload_.umask);
        const Result<> copied = make_copies(job.files->copies, job.owner(), progress);
        return copied ? ChildExit{} : ChildExit{1, copied.error().message};
    };
    script_ = BERTH_TRY(fork_as_owner(assignment_, job.run->batch_host, work, progress_.get()));
    return {};
}

void Script::note(const Death& death) {
    meter_.count(death);
    if (death.pid == epilog_) epilog_ = 0;
    if (death.pid != script_.pid) return;
    exit_ = death.exit;
    explanation_ = read_all(script_.failure.get(), PIPE_BUF).value_or("");
    script_ = {};
    if (assignment_.rules.task_epilog.empty()) return;
    const auto epilog = fork_as_owner(assignment_, assignment_.job.run->batch_host, [&](Fd) {
        ::umask(payload_.umask);
        Variables variables = variables_of(assignment_, payload_);
        variables.set("SLURM_TASK_PID", death.pid);
        std::ignore = ::chdir(assignment_.job.files->work_dir.c_str());
        run_task_epilog(assignment_.rules.task_epilog, std::move(variables));
        return ChildExit{};
    });
    if (epilog) epilog_ = epilog->pid;
}

void Script::sample() {
    if (script_.pid != 0) meter_.sample(script_.pid);
}

Usage Script::usage() const { return meter_.usage(assignment_.job.run->batch_host, 0); }

void Script::leave_note(const std::string& text) const {
    const Job& job = assignment_.job;
    const auto writer = fork_as_owner(assignment_, job.run->batch_host, [&](Fd) {
        const auto log = open_file(stream_path(job, Stream::Error), O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK);
        if (log) std::ignore = write_all(log->get(), error_line(job.run->batch_host, text));
        return ChildExit{};
    });
    if (!writer) return;
    // The note goes ahead of the job's last words, unless its file system hangs.
    pollfd written{writer->failure.get(), POLLIN};
    ::poll(&written, 1, 1000);
}

void Script::describe(Ending& ending) const {
    ending.exit = exit_;
    ending.usage = usage();
    ending.explanation = explanation_;
}

}  // namespace berth
