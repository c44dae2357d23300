/// berthd: either daemon, in the foreground.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <span>

#include "agent/agent.h"
#include "api/daemon_lock.h"
#include "controller/controller.h"

namespace {

using namespace berth;

constexpr const char* usage = R"(usage: berthd controller STATE_DIR [SLURM_CONF [--site-programs]]
       berthd agent STATE_DIR

Both paths are absolute. It prints "ready" when it serves, logs to standard error,
and stops on SIGTERM. `berth up` starts both in the background.)";

/// Whoever waits for the word may then read to the end.
void say_ready() {
    std::ignore = write_all(STDOUT_FILENO, "ready\n");
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

/// Each command and each running job takes a descriptor.
void allow_all_descriptors() {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

Result<> serve(std::span<char*> words) {
    const bool has_site_programs = words.size() == 5 && std::string_view{words[4]} == "--site-programs";
    if (has_site_programs) words = words.first(4);
    const std::string_view role = words.size() >= 3 ? words[1] : "";
    const bool is_controller = role == "controller" && words.size() <= 4;
    const bool is_agent = role == "agent" && words.size() == 3;
    if (!is_controller && !is_agent) return fail(usage);
    if (*words[2] != '/' || *words.back() != '/') return fail(usage);

    const StateDir dir{words[2]};
    ::umask(022);
    std::signal(SIGPIPE, SIG_IGN);
    allow_all_descriptors();
    BERTH_TRY(make_folders(dir));
    const Fd lock = BERTH_TRY(take_role(dir, is_controller ? Daemon::Controller : Daemon::Agent));
    return is_controller ? run_controller(dir, {words.size() == 4 ? words[3] : "", has_site_programs}, say_ready)
                         : run_agent(dir, say_ready);
}

}  // namespace

int main(int count, char** words) {
    const Result<> result = serve({words, static_cast<std::size_t>(count)});
    if (result) return 0;
    const Error& error = result.error();
    std::ignore = write_all(STDERR_FILENO, error.message + '\n' + (error.hint.empty() ? "" : error.hint + '\n'));
    return 1;
}
