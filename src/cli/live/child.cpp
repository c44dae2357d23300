#include "cli/live/child.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include <fmt/core.h>

#include "base/process.h"
#include "cli/job_front_end.h"

namespace berth::cli {

Variables job_variables(const Attendee& attendee) {
    const Standing& standing = attendee.standing();
    Variables variables{""};
    for (const char* const entry : own_environment()) variables.put(entry);
    describe_job(variables, *standing.job);
    variables.set("SLURM_CLUSTER_NAME", standing.cluster);
    if (!standing.configuration.empty()) variables.set("SLURM_CONF", standing.configuration);
    variables.set("BERTH_STATE_DIR", attendee.dir().path());
    return variables;
}

Result<pid_t> start_child(std::vector<std::string> command, const Variables& variables, const SignalQueue& signals) {
    // If it were ignored, as a parent may leave it, the child's status would be lost.
    std::signal(SIGCHLD, SIG_DFL);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigmask(&attributes, &signals.former_mask());
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    std::vector<std::string> environment = variables.entries();
    pid_t child = 0;
    const auto start = [&](auto spawn) {
        return spawn(&child, command[0].c_str(), nullptr, &attributes, pointers_to(command).data(),
                     pointers_to(environment).data());
    };
    int error = start(::posix_spawnp);
    if (error == ENOENT) error = start(::posix_spawn);
    ::posix_spawnattr_destroy(&attributes);
    if (error == 0) return child;
    if (error == ENOENT) return fail(fmt::format("Unable to find command \"{}\"", command[0]));
    return fail(fmt::format("Unable to exec command \"{}\": {}", command[0], std::strerror(error)));
}

std::optional<ExitStatus> reap(pid_t child, bool waits) {
    int status = 0;
    if (TEMP_FAILURE_RETRY(::waitpid(child, &status, waits ? 0 : WNOHANG)) != child) return std::nullopt;
    return ExitStatus::from_wait(status);
}

}  // namespace berth::cli
