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
      "with --config, also run its prologs, epilogs, health check, mail and guard, check its paths, and use its Store, "
      "ArchiveDir and StatusFile"},
     set<&Options::runs_site_programs>},
    {{"allocation", 0, "", "in a job of Slurm's, make a cluster of that job's nodes, which lasts as long as it does"},
     set<&Options::is_in_allocation>},
});

/// Whether it has anything that an emulation uses only with --site-programs.
bool needs_real_site(const Site& site, const std::string& store_url) {
    const NodeRules& rules = site.rules;
    return !rules.required_paths.empty() || site.guard.mode != GuardMode::Off || site.status_file.starts_with('/') ||
           !(rules.prolog + rules.epilog + rules.task_prolog + rules.task_epilog + rules.health_check).empty() ||
           !store_url.empty() || !site.archive_folder.empty();
}

struct Choice {
    std::vector<std::string> words;     // For the controller.
    std::optional<Containment> wanted;  // Unset for a site that is only taken up again.
    bool leaves_some_out = false;
};

Result<Choice> choose_site(const StateDir& dir, const Options& options) {
    if (!options.configuration) {
        if (options.runs_site_programs) return fail("--site-programs needs --config");
        Choice choice{noted_site(dir)};
        if (choice.words.empty()) choice.wanted = all_containment;
        return choice;
    }
    const auto [path, site, store_url] = BERTH_TRY(read_configuration(*options.configuration));
    Containment wanted = site.rules.containment;
    wanted.cores = wanted.devices = false;
    if (options.runs_site_programs) return Choice{{path, "--site-programs"}, wanted};
    return Choice{{path}, wanted, needs_real_site(site, store_url)};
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
    const auto [site, wanted, leaves_some_out] = BERTH_TRY(choose_site(dir, options));
    const Fd turn = BERTH_TRY(take_turn(dir));
    if (site != noted_site(dir)) BERTH_TRY(stop_daemon(dir, Daemon::Controller, daemon_patience));
    const proto::Pong pong = BERTH_TRY(revive(dir, site));
    BERTH_TRY(write_file(configuration_note(dir), join(site, "\n"), 0644));
    fmt::print("{}\n",
               printable(fmt::format("Cluster {} is up, with {}. Its state is in {}.", pong.cluster(),
                                     counted(pong.nodes(), site.empty() ? "node" : "emulated node"), dir.path())));
    if (leaves_some_out) {
        fmt::print(
            "The site's prologs, epilogs, health check, required paths, guard, Store, ArchiveDir and "
            "absolute StatusFile are left out; --site-programs uses them.\n");
    }
    print_advice(dir, wanted);
    return 0;
}

}  // namespace

int run_up(Arguments arguments) { return run_subcommand<Options>(synopsis, flags, arguments, up); }

}  // namespace berth::cli
