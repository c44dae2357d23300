/// The one program behind every command. The name that it was called by says which.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "cli/commands.h"
#include "cli/console.h"

namespace {

using namespace berth::cli;

struct Command {
    std::string_view name;
    int (*run)(Arguments);
};

constexpr auto commands = std::to_array<Command>({
    {"sacct", run_sacct},
    {"sacctmgr", run_sacctmgr},
    {"salloc", run_salloc},
    {"sbatch", run_sbatch},
    {"sbcast", run_sbcast},
    {"scancel", run_scancel},
    {"scontrol", run_scontrol},
    {"seff", run_seff},
    {"sinfo", run_sinfo},
    {"sprio", run_sprio},
    {"squeue", run_squeue},
    {"sreport", run_sreport},
    {"srun", run_srun},
    {"sshare", run_sshare},
    {"sstat", run_sstat},
});

Command choose(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    for (const Command& command : commands) {
        if (command.name == name) return command;
    }
    return {"berth", run_berth};
}

}  // namespace

int main(int count, char** words) {
    if (count == 0) return 1;
    const Command command = choose(words[0]);
    const int status = command.run({words, static_cast<std::size_t>(count)});
    if (std::fflush(stdout) != 0)
        return Console{command.name}.fail(berth::fail_errno("cannot write the output").error());
    // No static destructor has work to do, and running them would only page them in.
    std::quick_exit(status);
}
