/// berth: chooses the subcommand.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/berth/subcommands.h"
#include "cli/manual/dispatch.h"
#include "cli/manual/guide.h"

namespace berth::cli {
namespace {

using namespace std::string_view_literals;

struct Subcommand {
    std::string_view name;
    std::string_view about;
    int (*run)(Arguments);
};

constexpr auto subcommands = std::to_array<Subcommand>({
    {"up", "start a cluster, or restart whatever part of it has stopped", run_up},
    {"down", "stop the cluster", run_down},
    {"status", "say whether it is up, and how busy", run_status},
    {"env", "print the line that puts sbatch, squeue and the rest on PATH", run_env},
    {"check", "say what Berth would make of a slurm.conf", run_check},
    {"why", "say why a job waits, or why it failed", run_why},
    {"wait", "wait for jobs to end", run_wait},
    {"portal", "print a link that signs you in to the web portal", run_portal},
    {"transfer", "copy files as a job on the transfer nodes", run_transfer},
    {"sim", "replay a workload under other policies or configurations", run_sim},
    {"guard", "show who has overused a login node, and revoke or restore their access", run_guard},
    {"init", "make this the first host of a cluster of real hosts", run_init},
    {"invite", "print the tokens with which further hosts join", run_invite},
    {"join", "add this host to a cluster", run_join},
    {"hosts", "list a cluster's hosts", run_hosts},
    {"revoke", "shut hosts out of the cluster", run_revoke},
    {"hardware", "print this host's line for slurm.conf", run_hardware},
    {"backup", "copy the store to a file", run_backup},
    {"restore", "put a backup in place of the store", run_restore},
    {"migrate", "move the store from SQLite to PostgreSQL", run_migrate},
});

void print_help(std::FILE* stream) {
    fmt::print(stream, "Usage: berth COMMAND [ARGUMENT]...\n\n");
    for (const Subcommand& each : subcommands) fmt::print(stream, "  {:10}{}\n", each.name, each.about);
    fmt::print(stream,
               "\n`berth COMMAND --help` says more. Jobs are run and managed with Slurm's commands:\n"
               "sbatch, srun, salloc, squeue, scancel, sinfo, sacct and the rest. show_cluster and\nshow_job show the "
               "cluster and your jobs at a glance.\n");
}

Guide own_guide() {
    Guide guide{
        .command = "berth",
        .usages = {"COMMAND [ARGUMENT]..."},
        .about =
            "Starts, stops and explains a Berth cluster. Jobs are run and managed with Slurm's commands, which\n"
            "`berth env` puts on PATH with their manual pages.",
        .commands = "Commands:\n",
        .options = {{.names = {"help"}, .letter = 'h', .help = "list the commands"},
                    {.names = {"version"}, .letter = 'V', .help = "print the version"}},
    };
    for (const Subcommand& each : subcommands) guide.commands += fmt::format("  {}  {}\n", each.name, each.about);
    return guide;
}

/// What the build and the shell ask for. Nothing, if the arguments are a person's.
std::optional<int> serve_tool(Arguments arguments) {
    if (is_guide_query(arguments)) {
        answer_guide_query(own_guide(), arguments);
        return 0;
    }
    if (arguments.size() == 4 && arguments[1] == "--complete"sv) {
        complete_line(arguments[2], arguments[3]);
        return 0;
    }
    if (arguments.size() != 3 || arguments[1] != "--write-manual"sv) return std::nullopt;
    const Result<> written = write_manual(arguments[2]);
    return written ? 0 : Console{"berth"}.fail(written.error());
}

}  // namespace

std::vector<Command> subcommand_table() {
    std::vector<Command> table;
    table.reserve(subcommands.size());
    for (const Subcommand& each : subcommands) table.push_back({each.name, each.run});
    return table;
}

int run_berth(Arguments arguments) {
    if (const std::optional<int> status = serve_tool(arguments)) return *status;
    if (arguments.size() < 2) {
        print_help(stderr);
        return bad_usage;
    }
    const std::string_view name = arguments[1];
    if (name == "--help" || name == "-h" || name == "help") {
        print_help(stdout);
        return 0;
    }
    if (name == "--version" || name == "-V") {
        print_version();
        return 0;
    }
    const auto* const chosen = std::ranges::find(subcommands, name, &Subcommand::name);
    if (chosen != subcommands.end()) return chosen->run(arguments.subspan(1));

    std::vector<std::string> names;
    names.reserve(subcommands.size());
    for (const Subcommand& each : subcommands) names.emplace_back(each.name);
    const auto meant = nearest(name, names);
    return Console{"berth"}.fail(
        {fmt::format("there is no command \"{}\"", name),
         meant ? fmt::format("did you mean `berth {}`?", *meant) : "`berth --help` lists them"},
        bad_usage);
}

}  // namespace berth::cli
