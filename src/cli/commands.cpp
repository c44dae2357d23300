#include "cli/commands.h"

#include <array>

namespace berth::cli {
namespace {

constexpr auto commands = std::to_array<Command>({
    {"sacct", run_sacct},
    {"sacctmgr", run_sacctmgr},
    {"salloc", run_salloc},
    {"sbatch", run_sbatch},
    {"sbcast", run_sbcast},
    {"scancel", run_scancel},
    {"scontrol", run_scontrol},
    {"seff", run_seff},
    {"show_cluster", run_show_cluster},
    {"show_job", run_show_job},
    {"sinfo", run_sinfo},
    {"sprio", run_sprio},
    {"squeue", run_squeue},
    {"sreport", run_sreport},
    {"srun", run_srun},
    {"sshare", run_sshare},
    {"sstat", run_sstat},
});

}  // namespace

std::span<const Command> command_table() { return commands; }

}  // namespace berth::cli
