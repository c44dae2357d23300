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
    bool runs_site_programs = false;
};

constexpr Synopsis synopsis{"berth up", "",
                            "Starts a cluster in the background, and returns when it takes jobs. Run again, it\n"
                            "restarts whichever daemon has stopped. BERTH_STATE_DIR chooses the cluster's folder.",
                            true};

constexpr auto flags = std::to_array<Flag<Options>>({
    {{"config", 'c', "SLURM_CONF", "emulate this site's nodes, instead of using this machine as it is"},
     store<&Options::configuration>},
    {{"site-programs", 0, "", "with --config, also run its prologs, epilogs and health check, and check its paths"},
     set<&Options::runs_site_programs>},
});

bool names_programs(const NodeRules& rules) {
    return !rules.required_paths.empty() ||
           !(rules.prolog + rules.epilog + rules.task_prolog + rules.task_epilog + rules.health_check).empty();
}

std::vector<std::string> noted_site(const StateDir& dir) {
    const std::string note = read_file(configuration_note(dir), 1 << 16).value_or("");
    const std::vector<std::string_view> lines = split(note, '\n');
    return {lines.begin(), lines.end()};
}

/// The words for the controller. The files are read here too, so that their faults are shown to whoever can mend them.
Result<std::vector<std::string>> choose_site(const StateDir& dir, const Options& options) {
    if (!options.configuration) {
        if (options.runs_site_programs) return fail("--site-programs needs --config");
        return noted_site(dir);
    }
    if (options.configuration->empty()) return fail("--config needs the path of a slurm.conf");
    const RunnableSite runnable = BERTH_TRY(load_site(*options.configuration));
    for (const std::string& warning : runnable.warnings) fmt::print("{}\n", printable(warning));
    std::vector<std::string> words{std::filesystem::absolute(*options.configuration).lexically_normal().string()};
    if (options.runs_site_programs) {
        words.emplace_back("--site-programs");
    } else if (names_programs(runnable.site.rules)) {
        fmt::print(
            "The site's prologs, epilogs, health check and required paths are left out; --site-programs uses them.\n");
    }
    return words;
}

/// Starts daemons until the cluster answers. One that was killed a moment ago may still hold its role at first.
Result<proto::Pong> revive(const StateDir& dir, const std::vector<std::string>& site) {
    const std::string configuration = site.empty() ? "" : site.front();
    auto deadline = std::chrono::steady_clock::now() + patience;
    for (int starts = 0; starts < 6; std::this_thread::sleep_for(2ms)) {
        for (const Daemon daemon : {Daemon::Controller, Daemon::Agent}) {
            if (BERTH_TRY(holder_of_role(dir, daemon))) continue;
            BERTH_TRY(start_daemon(dir, daemon, site));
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
    const std::vector<std::string> site = BERTH_TRY(choose_site(dir, options));
    BERTH_TRY(make_folders(dir));
    // Of two commands at once, the second waits and finds the cluster up.
    const Fd turn = BERTH_TRY(open_file(dir.spool() + "/up.lock", O_RDWR | O_CREAT, 0600));
    if (::flock(turn.get(), LOCK_EX) != 0) return fail_errno("cannot lock " + dir.spool());

    if (site != noted_site(dir)) BERTH_TRY(stop_daemon(dir, Daemon::Controller, patience));
    const proto::Pong pong = BERTH_TRY(revive(dir, site));
    BERTH_TRY(write_file(configuration_note(dir), join(site, "\n"), 0644));
    fmt::print("{}\n",
               printable(fmt::format("Cluster {} is up, with {}. Its state is in {}.", pong.cluster(),
                                     counted(pong.nodes(), site.empty() ? "node" : "emulated node"), dir.path())));
    const char* const path = std::getenv("PATH");
    if (path == nullptr || std::ranges::count(split(path, ':'), own_folder()) == 0) {
        fmt::print("To put sbatch and the other commands on PATH, run: eval \"$({}/berth env)\"\n", own_folder());
    }
    return 0;
}

}  // namespace

int run_up(Arguments arguments) { return run_subcommand<Options>(synopsis, flags, arguments, up); }

}  // namespace berth::cli
