/// berth status and berth env: where the cluster is, and how to reach it.

#include <unistd.h>

#include <fmt/core.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/berth/daemons.h"
#include "cli/berth/subcommands.h"
#include "syntax/date.h"

namespace berth::cli {
namespace {

constexpr Synopsis status_synopsis{
    "berth status", "", "Says whether the cluster is up, and how busy. Exits with 1 if it takes no jobs.", true};
constexpr Synopsis env_synopsis{"berth env", "",
                                "Prints a line for sh, bash or zsh that puts Berth's sbatch, squeue and the "
                                "rest\nfirst on PATH. Use it as: eval \"$(berth env)\"",
                                true};

void print_row(std::string_view label, std::string_view text) { fmt::print("{:15}{}\n", label, printable(text)); }

Result<int> status(const Invocation& /*options*/) {
    const StateDir dir = StateDir::find();
    const auto pong = ping(dir, 5s);
    if (!pong && ::access(dir.client_socket().c_str(), F_OK) != 0)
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
    return 0;
}

std::string shell_quoted(std::string_view text) {
    std::string quoted = "'";
    for (const char letter : text) quoted += letter == '\'' ? R"('\'')" : std::string{letter};
    return quoted + '\'';
}

Result<int> env(const Invocation& /*options*/) {
    fmt::print("export PATH={}:\"$PATH\"", shell_quoted(own_folder()));
    if (const char* const named = std::getenv("BERTH_STATE_DIR"); named != nullptr && *named != '\0') {
        fmt::print(" BERTH_STATE_DIR={}", shell_quoted(absolute(StateDir::own()).path()));
    }
    fmt::print("\n");
    return 0;
}

}  // namespace

int run_status(Arguments arguments) { return run_subcommand<Invocation>(status_synopsis, {}, arguments, status); }
int run_env(Arguments arguments) { return run_subcommand<Invocation>(env_synopsis, {}, arguments, env); }

}  // namespace berth::cli
