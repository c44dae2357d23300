/// berth status and berth env: where the cluster is, and how to reach it.

#include <unistd.h>

#include <fmt/core.h>

#include "api/allocation_files.h"
#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/berth/daemons.h"
#include "cli/berth/outer_slurm.h"
#include "cli/berth/subcommands.h"
#include "cli/queries.h"
#include "syntax/date.h"

namespace berth::cli {
namespace {

constexpr Synopsis status_synopsis{"berth status", "",
                                   "Says whether the cluster is up, and how busy each of its queues is. Exits with 1\n"
                                   "if it takes no jobs.",
                                   true};
constexpr Synopsis env_synopsis{"berth env", "",
                                "Prints a line for sh, bash or zsh that puts Berth's commands first on PATH. It also\n"
                                "brings their manual pages and, in bash, their completion. After `berth up\n"
                                "--allocation`, it unsets the variables of Slurm's job. Use it as:\n"
                                "  eval \"$(berth env)\"",
                                true};

void print_row(std::string_view label, std::string_view text) { fmt::print("{:15}{}\n", label, printable(text)); }

Result<int> status(const Invocation& /*options*/) {
    const StateDir dir = StateDir::find();
    const auto pong = ping(dir, 5s);
    if (!pong && !file_exists(dir.client_socket()))
        return fail("no cluster is up in " + StateDir::own().path(), "`berth up` starts one");
    if (!pong)
        return fail(fmt::format("the cluster in {} does not answer: {}", dir.path(), pong.error().hint),
                    "`berth up` restarts a daemon that has stopped");

    print_row("Cluster", fmt::format("{}, up since {}", pong->cluster(), format_date(Time{Duration{pong->started()}})));
    print_row("Controller", fmt::format("Berth {} on {}", pong->version(), pong->controller_host()));
    print_row("Configuration",
              pong->configuration().empty() ? "none: the cluster is this machine" : pong->configuration());
    print_row("State", dir.path());
    print_row("Nodes", fmt::format("{} of {} responding", pong->responding_nodes(), pong->nodes()));
    print_row("Jobs", fmt::format("{} running, {} waiting", pong->running_jobs(), pong->waiting_jobs()));

    Client client{dir, daemon_patience};
    Verdict<std::string> table = queue_table(client);
    if (!table && table.error().denial == Denial::AccessDenied) return 0;  // PrivateData.
    fmt::print("\n{}", BERTH_TRY(or_fail("", std::move(table))));
    return 0;
}

/// The programs are in bin of a build, and in libexec/berth of an installation.
std::optional<std::string> shared_folder() {
    std::string top = own_folder();
    for (int level = 0; level < 2 && top.contains('/'); ++level) {
        top.erase(top.rfind('/'));
        if (std::string folder = top + "/share/berth"; ::access(folder.c_str(), X_OK) == 0) return folder;
    }
    return std::nullopt;
}

Result<int> env(const Invocation& /*options*/) {
    // A job of Berth's own has BERTH_HOST, and needs its variables.
    if (is_allocation(StateDir::own()) && std::getenv("BERTH_HOST") == nullptr) {
        if (const auto names = outer_variables(own_variables()); !names.empty())
            fmt::print("unset {}; ", join(names, " "));
    }
    fmt::print("export PATH={}:\"$PATH\"", shell_word(own_folder()));
    if (!own_variable("BERTH_STATE_DIR").empty()) {
        fmt::print(" BERTH_STATE_DIR={}", shell_word(absolute(StateDir::own()).path()));
    }
    if (const std::optional<std::string> shared = shared_folder()) {
        // To man, an empty item stands for the system's folders.
        fmt::print(R"( MANPATH={}:"${{MANPATH-}}"; [ -z "${{BASH_VERSION-}}" ] || . {})", shell_word(*shared + "/man"),
                   shell_word(*shared + "/completion.bash"));
    }
    fmt::print("\n");
    return 0;
}

}  // namespace

int run_status(Arguments arguments) { return run_subcommand<Invocation>(status_synopsis, {}, arguments, status); }
int run_env(Arguments arguments) { return run_subcommand<Invocation>(env_synopsis, {}, arguments, env); }

}  // namespace berth::cli
