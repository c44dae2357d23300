/// berthd: either daemon in the foreground, and the tasks that need its libraries or must not hang it.

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <limits>
#include <span>

#include <fmt/core.h>

#include "agent/agent.h"
#include "agent/doorman.h"
#include "agent/inspector.h"
#include "agent/membership.h"
#include "agent/spool.h"
#include "api/allocation_files.h"
#include "api/daemon_lock.h"
#include "api/trust_files.h"
#include "base/process.h"
#include "controller/backups.h"
#include "controller/candidacy.h"
#include "controller/founding.h"
#include "controller/move_in.h"
#include "hardware/survey.h"

namespace {

using namespace berth;
using Words = std::span<const std::string>;

constexpr const char* usage = R"(usage: berthd controller STATE_DIR [SLURM_CONF [--site-programs]]
       berthd agent STATE_DIR
       berthd portal STATE_DIR

Both paths are absolute. It prints "ready" when it serves, logs to standard error,
and stops on SIGTERM. `berth up` starts the first two in the background. After `berth init`,
the controller takes no SLURM_CONF.)";

constexpr std::int64_t percent_of_memory_for_jobs = 95;

/// As sd_notify(3) does, for a unit of Type=notify.
void notify_systemd() {
    const std::string_view path = own_variable("NOTIFY_SOCKET");
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.empty() || path.size() > sizeof address.sun_path) return;
    path.copy(address.sun_path, path.size());
    if (path.starts_with('@')) address.sun_path[0] = '\0';
    const Fd socket{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    constexpr std::string_view news = "READY=1";
    ::sendto(socket.get(), news.data(), news.size(), MSG_NOSIGNAL, reinterpret_cast<const sockaddr*>(&address),
             offsetof(sockaddr_un, sun_path) + path.size());
}

/// Whoever waits for the word may then read to the end.
void say_ready() {
    std::ignore = write_all(STDOUT_FILENO, "ready\n");
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    notify_systemd();
}

Result<Fd> become(Daemon daemon, const StateDir& dir) {
    raise_descriptor_limit();  // Each command and each running job takes one.
    BERTH_TRY(make_folders(dir));
    return take_role(dir, daemon);
}

/// From the words "[SLURM_CONF [--site-programs]]".
Result<SiteSource> source_in(Words words) {
    if (!words.empty() && !words[0].starts_with('/')) return fail(usage);
    if (words.size() > 1 && words[1] != "--site-programs") return fail(usage);
    return SiteSource{words.empty() ? "" : words[0], words.size() > 1};
}

Result<> print(const Result<std::string>& line) { return write_all(STDOUT_FILENO, BERTH_TRY(line) + '\n'); }

Result<> controller(Words words) {
    const StateDir dir{words[0]};
    const SiteSource source = BERTH_TRY(source_in(words.subspan(1)));
    const Fd lock = BERTH_TRY(become(Daemon::Controller, dir));
    // Its parent holds the lock that keeps the next allocation out.
    if (is_allocation(dir)) ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    return run_controller(dir, source, say_ready);
}

Result<> agent(Words words) {
    const StateDir dir{words[0]};
    const Fd lock = BERTH_TRY(become(Daemon::Agent, dir));
    return run_agent(dir, say_ready);
}

/// It stops at the end of its standard input, which Slurm's srun carries to every node.
Result<> allocation_agent(Words words) {
    const StateDir dir{words[0]};
    const Fd lock = BERTH_TRY(become(Daemon::Agent, dir));
    return run_agent_in_allocation(dir, Fd{::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)});
}

/// It is a program of its own, so that the other daemons load none of its libraries.
Result<> portal(Words words) {
    raise_descriptor_limit();
    std::vector<std::string> command{own_folder() + "/berth-portal"};
    command.insert(command.end(), words.begin(), words.end());
    ::execv(command.front().c_str(), pointers_to(command).data());
    return fail_errno("cannot run " + command.front());
}

Result<std::string> own_line() {
    proto::Hardware hardware = BERTH_TRY(run_survey());
    hardware.set_memory(hardware.memory() * percent_of_memory_for_jobs / 100);
    return node_line(hardware, real_hostname());
}

/// Prints what cli/berth/allotment.h reads.
Result<> scout(Words words) {
    const auto holder = holder_of_lock(allocation_lock(StateDir{words[0]}));
    const std::string folder = !holder ? "missing" : *holder ? "shared" : "unlocked";
    const std::string line = BERTH_TRY(own_line());
    return print(fmt::format("{}{}|{}|{}|{}", scout_mark, own_variable("SLURMD_NODENAME"), folder,
                             own_variable("SLURM_GPUS_ON_NODE"), line));
}

/// The first word of each that takes any is an absolute path.
struct Verb {
    std::string_view name;
    std::size_t least_words;
    std::size_t most_words;
    Result<> (*run)(Words);
};

constexpr auto verbs = std::to_array<Verb>({
    {"controller", 1, 3, controller},
    {"agent", 1, 1, agent},
    {"portal", 1, 2, portal},

    // For `berth`.
    {"init", 2, 2, [](Words w) { return found_cluster(StateDir{w[0]}, w[1]); }},
    {"join", 1, 1,
     [](Words w) -> Result<> {
         return join_cluster(StateDir{w[0]}, BERTH_TRY(read_all(STDIN_FILENO, max_token_bytes)));
     }},
    {"describe", 0, 0, [](Words) { return print(own_line()); }},
    {"scout", 1, 1, scout},
    {"move-in", 1, 1, [](Words w) { return move_in(StateDir{w[0]}, Spool::results_in); }},
    {"allocation-agent", 1, 1, allocation_agent},
    {"backup", 2, 4,
     [](Words w) -> Result<> { return make_backup(StateDir{w[0]}, BERTH_TRY(source_in(w.subspan(2))), w[1]); }},
    {"restore", 2, 4,
     [](Words w) -> Result<> {
         return print(restore_backup(StateDir{w[0]}, BERTH_TRY(source_in(w.subspan(2))), w[1]));
     }},
    {"migrate", 1, 3,
     [](Words w) -> Result<> { return print(move_to_server(StateDir{w[0]}, BERTH_TRY(source_in(w.subspan(1))))); }},

    // For pam_berth.
    {"admit", 3, 3, [](Words w) { return admit_login(StateDir{w[0]}, w[1], w[2]); }},

    // For the daemons.
    {"survey", 0, 0, [](Words) { return print_survey(); }},
    {"probe", 1, 1, [](Words w) { return probe_path(w[0]); }},
    {"check-health", 3, std::numeric_limits<std::size_t>::max(),
     [](Words w) { return check_health(StateDir{w[0]}, w[1], w.subspan(2)); }},
});

Result<> run(Words words) {
    const auto* const verb = words.empty() ? verbs.end() : std::ranges::find(verbs, words[0], &Verb::name);
    if (verb == verbs.end()) return fail(usage);
    words = words.subspan(1);
    if (words.size() < verb->least_words || words.size() > verb->most_words) return fail(usage);
    if (!words.empty() && !words[0].starts_with('/')) return fail(usage);
    ::umask(022);
    std::signal(SIGPIPE, SIG_IGN);
    return verb->run(words);
}

}  // namespace

int main(int count, char** words) {
    const Result<> result = run(std::vector<std::string>{words + 1, words + count});
    if (result) return 0;
    const Error& error = result.error();
    std::ignore = write_all(STDERR_FILENO, error.message + '\n' + (error.hint.empty() ? "" : error.hint + '\n'));
    return 1;
}
