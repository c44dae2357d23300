/// berth up: starts a cluster, or whichever of its daemons no longer answers.

#include <fmt/core.h>

#include "api/allocation_files.h"
#include "api/trust_files.h"
#include "base/text.h"
#include "cli/berth/configuration.h"
#include "cli/berth/daemons.h"
#include "cli/berth/steward.h"
#include "cli/berth/subcommands.h"

namespace berth::cli {
namespace {

struct Options : Invocation {
    std::optional<std::string> configuration;
    bool runs_site_programs = false;
    bool is_in_allocation = false;
};

constexpr Synopsis synopsis{"berth up", "",
                            "Starts a cluster in the background, and returns when it takes jobs. Run again, it\n"
                            "restarts whichever daemon has stopped. BERTH_STATE_DIR chooses the cluster's folder.",
                            true};

constexpr auto flags = std::to_array<Flag<Options>>({
    {{"config", 'c', "SLURM_CONF", "emulate this site's nodes, instead of using this machine as it is"},
     store<&Options::configuration>},
    {{"site-programs", 0, "",
      "with --config, also run its prologs, epilogs, health check, mail and guard, check its paths and use its Store"},
     set<&Options::runs_site_programs>},
    {{"allocation", 0, "", "in a job of Slurm's, make a cluster of that job's nodes, which lasts as long as it does"},
     set<&Options::is_in_allocation>},
});

bool names_programs(const NodeRules& rules) {
    return !rules.required_paths.empty() ||
           !(rules.prolog + rules.epilog + rules.task_prolog + rules.task_epilog + rules.health_check).empty();
}

/// The words for the controller. `wanted` is left unset for a site that is only taken up again.
Result<std::vector<std::string>> choose_site(const StateDir& dir, const Options& options,
                                             std::optional<Containment>& wanted) {
    if (!options.configuration) {
        if (options.runs_site_programs) return fail("--site-programs needs --config");
        std::vector<std::string> noted = noted_site(dir);
        if (noted.empty()) wanted = all_containment;
        return noted;
    }
    const auto [path, site] = BERTH_TRY(read_configuration(*options.configuration));
    wanted = site.rules.containment;
    wanted->cores = wanted->devices = false;
    if (options.runs_site_programs) return std::vector<std::string>{path, "--site-programs"};
    if (names_programs(site.rules))
        fmt::print(
            "The site's prologs, epilogs, health check, required paths and guard are left out; --site-programs uses "
            "them.\n");
    return std::vector{path};
}

Result<int> up_as_member(const StateDir& dir, const Options& options) {
    if (options.configuration || options.runs_site_programs) {
        return fail("this host is in a cluster of real hosts, so it emulates none",
                    "to emulate a site beside it, set BERTH_STATE_DIR to another folder");
    }
    const Fd turn = BERTH_TRY(take_turn(dir));
    const proto::Pong pong = BERTH_TRY(revive(dir));
    fmt::print("{}\n", printable(fmt::format("{} is up, in cluster {}.", real_hostname(), pong.cluster())));
    return 0;
}

Result<int> up(const Options& options) {
    const StateDir dir = absolute(StateDir::own());
    if (options.is_in_allocation) {
        if (options.configuration || options.runs_site_programs)
            return fail(
                "--allocation takes its nodes from Slurm, so it goes with neither --config nor --site-programs");
        return up_in_allocation(dir);
    }
    if (is_allocation(dir)) {
        return fail(dir.path() + " holds a cluster that runs in Slurm's allocations",
                    "run `berth up --allocation` in a Slurm job, or set BERTH_STATE_DIR to another folder");
    }
    if (TrustFiles{dir}.is_member()) return up_as_member(dir, options);
    std::optional<Containment> wanted;
    const std::vector<std::string> site = BERTH_TRY(choose_site(dir, options, wanted));
    const Fd turn = BERTH_TRY(take_turn(dir));
    if (site != noted_site(dir)) BERTH_TRY(stop_daemon(dir, Daemon::Controller, daemon_patience));
    const proto::Pong pong = BERTH_TRY(revive(dir, site));
    BERTH_TRY(write_file(configuration_note(dir), join(site, "\n"), 0644));
    fmt::print("{}\n",
               printable(fmt::format("Cluster {} is up, with {}. Its state is in {}.", pong.cluster(),
                                     counted(pong.nodes(), site.empty() ? "node" : "emulated node"), dir.path())));
    print_advice(dir, wanted);
    return 0;
}

}  // namespace

int run_up(Arguments arguments) { return run_subcommand<Options>(synopsis, flags, arguments, up); }

}  // namespace berth::cli
