/// berth init, join and hardware: making this host a member of a cluster. berthd has the libraries for the work.

#include <unistd.h>

#include <fmt/core.h>

#include "api/daemon_lock.h"
#include "api/trust_files.h"
#include "base/text.h"
#include "cli/berth/configuration.h"
#include "cli/berth/daemons.h"
#include "cli/berth/subcommands.h"

namespace berth::cli {
namespace {

struct InitOptions : Invocation {
    std::string configuration = "/etc/berth/slurm.conf";
};

constexpr Synopsis init_synopsis{"berth init", "",
                                 "Makes this host the first of a cluster of real hosts: it makes the cluster's\n"
                                 "certificate authority, and starts the controller and an agent. Run again, it keeps\n"
                                 "the authority, the hosts and the jobs. On a further host that slurm.conf names as a\n"
                                 "controller, with the store in PostgreSQL, it starts a standby.",
                                 true};

constexpr auto init_flags = std::to_array<Flag<InitOptions>>({
    {{"config", 'c', "SLURM_CONF", "the site's configuration; by default /etc/berth/slurm.conf"},
     store<&InitOptions::configuration>},
});

constexpr Synopsis join_synopsis{"berth join", "",
                                 "Adds this host to a cluster, and starts its agent. It reads a token from standard\n"
                                 "input, since anyone can see a command's arguments. On an admin host, run:\n"
                                 "  berth invite HOST | ssh root@HOST berth join",
                                 true};

constexpr Synopsis hardware_synopsis{
    "berth hardware", "",
    "Prints a line for slurm.conf that describes this host. Its RealMemory leaves 5% to\n"
    "the system.",
    true};

/// Fails unless the folder is a member's already, or not in use.
Result<Fd> claim_folder(const StateDir& dir) {
    if (::geteuid() != 0)
        return fail("only root can add a host to a cluster", "`berth up` starts a cluster of your own");
    Fd turn = BERTH_TRY(take_turn(dir));
    const bool is_up =
        BERTH_TRY(holder_of_role(dir, Daemon::Controller)) || BERTH_TRY(holder_of_role(dir, Daemon::Agent));
    if (is_up && !TrustFiles{dir}.is_member())
        return fail("a cluster from `berth up` is running in " + dir.path(),
                    "stop it first, with `berth down --cancel`");
    return turn;
}

Result<std::string> read_tokens() {
    if (::isatty(STDIN_FILENO) == 0) return read_all(STDIN_FILENO, max_token_bytes);
    fmt::print(stderr, "Paste the token that `berth invite {}` printed: ", real_hostname());
    std::string line(4096, '\0');
    line.resize(std::max<ssize_t>(0, ::read(STDIN_FILENO, line.data(), line.size())));
    return line;
}

Result<int> init(const InitOptions& options) {
    const StateDir dir = absolute(StateDir::own());
    const auto [path, site, store_url] = BERTH_TRY(read_configuration(options.configuration));
    const Fd turn = BERTH_TRY(claim_folder(dir));
    if (const TrustFiles files{dir}; files.is_member() && !files.has_controller()) {
        return fail("this host has joined a cluster already",
                    fmt::format("to leave it, run `berth down` and delete {}", dir.host()));
    }
    for (const Daemon daemon : {Daemon::Agent, Daemon::Controller})
        BERTH_TRY(stop_daemon(dir, daemon, daemon_patience));
    BERTH_TRY(run_berthd({"init", dir.path(), path}));
    BERTH_TRY(revive(dir));

    const std::string host = real_hostname();
    fmt::print("{}\n",
               printable(fmt::format("Cluster {} is up. Its hosts will call {}, port {}. Its state is in {}.",
                                     site.name, site.controller_address.empty() ? host : site.controller_address,
                                     site.controller_port, dir.path())));
    fmt::print("To add a host, run: berth invite HOST | ssh root@HOST berth join\n");
    print_advice(dir, site.find_node(host) ? std::optional{site.rules.containment} : std::nullopt);
    return 0;
}

Result<int> join(const Invocation& /*options*/) {
    const StateDir dir = absolute(StateDir::own());
    const std::string tokens = BERTH_TRY(read_tokens());
    const Fd turn = BERTH_TRY(claim_folder(dir));
    if (TrustFiles{dir}.has_controller())
        return fail("this host runs a cluster's controller, so it cannot join another");
    BERTH_TRY(run_berthd({"join", dir.path()}, tokens));
    BERTH_TRY(stop_daemon(dir, Daemon::Agent, daemon_patience));
    const proto::Pong pong = BERTH_TRY(revive(dir));
    fmt::print("{}\n", printable(fmt::format("{} has joined cluster {}.", real_hostname(), pong.cluster())));
    print_advice(dir, all_containment);
    return 0;
}

Result<int> hardware(const Invocation& /*options*/) {
    fmt::print("{}\n", BERTH_TRY(run_berthd({"describe"})));
    return 0;
}

}  // namespace

int run_init(Arguments arguments) { return run_subcommand<InitOptions>(init_synopsis, init_flags, arguments, init); }

int run_join(Arguments arguments) {
    // The usual complaint would repeat the operand.
    if (arguments.size() > 1 && std::string_view{arguments[1]}.starts_with("berth1,")) {
        return Console{"berth"}.fail({"berth join reads its token from standard input, since anyone can see arguments",
                                      "withdraw this one with `berth revoke HOST`, and pipe a new one in"},
                                     bad_usage);
    }
    return run_subcommand<Invocation>(join_synopsis, {}, arguments, join);
}

int run_hardware(Arguments arguments) { return run_subcommand<Invocation>(hardware_synopsis, {}, arguments, hardware); }

}  // namespace berth::cli
