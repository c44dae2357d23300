/// berth up: starts a cluster, or whichever of its daemons no longer answers.

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>
#include <thread>

#include <fmt/core.h>

#include "api/daemon_lock.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/berth/daemons.h"
#include "cli/berth/subcommands.h"
#include "config/load.h"

namespace berth::cli {
namespace {

/// Daemons that say nothing for this long are restarted, which no job notices.
constexpr auto patience = 5s;

struct Options : Invocation {
    std::optional<std::string> configuration;
};

constexpr Synopsis synopsis{"berth up", "",
                            "Starts a cluster in the background, and returns when it takes jobs. Run again, it\n"
                            "restarts whichever daemon has stopped. BERTH_STATE_DIR chooses the cluster's folder.",
                            true};

constexpr auto flags = std::to_array<Flag<Options>>({
    {{"config", 'c', "SLURM_CONF", "emulate this site's nodes, instead of using this machine as it is"},
     store<&Options::configuration>},
});

/// Reads it here too, so that its faults are shown to whoever can mend them.
Result<std::string> check_configuration(const std::string& path) {
    if (path.empty()) return fail("--config needs the path of a slurm.conf");
    const RunnableSite runnable = BERTH_TRY(load_site(path));
    for (const std::string& warning : runnable.warnings) fmt::print("{}\n", printable(warning));
    return std::filesystem::absolute(path).lexically_normal().string();
}

/// Starts daemons until the cluster answers. One that was killed a moment ago may still hold its role at first.
Result<proto::Pong> revive(const StateDir& dir, const std::string& configuration) {
    auto deadline = std::chrono::steady_clock::now() + patience;
    for (int starts = 0; starts < 6; std::this_thread::sleep_for(2ms)) {
        for (const Daemon daemon : {Daemon::Controller, Daemon::Agent}) {
            if (BERTH_TRY(holder_of_role(dir, daemon))) continue;
            BERTH_TRY(start_daemon(dir, daemon, configuration));
            deadline = std::chrono::steady_clock::now() + patience;
            ++starts;
        }
        const auto pong = ping(dir, patience);
        if (pong && pong->configuration() == configuration) return *pong;
        if (pong) {
            BERTH_TRY(stop_daemon(dir, Daemon::Controller, patience));
        } else if (std::chrono::steady_clock::now() >= deadline) {
            for (const Daemon daemon : {Daemon::Agent, Daemon::Controller}) BERTH_TRY(stop_daemon(dir, daemon, 0s));
        }
    }
    return fail("the daemons start but do not answer",
                fmt::format("see {} and {}", dir.log_file(Daemon::Controller), dir.log_file(Daemon::Agent)));
}

Result<int> up(const Options& options) {
    const StateDir dir = absolute(StateDir::own());
    const std::string configuration = options.configuration ? BERTH_TRY(check_configuration(*options.configuration))
                                                            : read_file(configuration_note(dir), 1 << 16).value_or("");
    BERTH_TRY(make_folders(dir));
    // Of two commands at once, the second waits and finds the cluster up.
    const Fd turn = BERTH_TRY(open_file(dir.spool() + "/up.lock", O_RDWR | O_CREAT, 0600));
    if (::flock(turn.get(), LOCK_EX) != 0) return fail_errno("cannot lock " + dir.spool());

    const proto::Pong pong = BERTH_TRY(revive(dir, configuration));
    BERTH_TRY(write_file(configuration_note(dir), configuration, 0644));
    fmt::print("{}\n", printable(fmt::format("Cluster {} is up, with {}. Its state is in {}.", pong.cluster(),
                                             counted(pong.nodes(), configuration.empty() ? "node" : "emulated node"),
                                             dir.path())));
    const char* const path = std::getenv("PATH");
    if (path == nullptr || std::ranges::count(split(path, ':'), own_folder()) == 0) {
        fmt::print("To put sbatch and the other commands on PATH, run: eval \"$({}/berth env)\"\n", own_folder());
    }
    return 0;
}

}  // namespace

int run_up(Arguments arguments) { return run_subcommand<Options>(synopsis, flags, arguments, up); }

}  // namespace berth::cli
