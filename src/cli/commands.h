/// Every user command. Each takes its command line, whose first word is its own name, and returns
/// its exit status.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace berth::cli {

/// A null pointer follows the last, as `getopt_long` expects.
using Arguments = std::span<char*>;

int run_sacct(Arguments arguments);
int run_sacctmgr(Arguments arguments);
int run_salloc(Arguments arguments);
int run_sbatch(Arguments arguments);
int run_sbcast(Arguments arguments);
int run_scancel(Arguments arguments);
int run_scontrol(Arguments arguments);
int run_seff(Arguments arguments);
int run_show_cluster(Arguments arguments);
int run_show_job(Arguments arguments);
int run_sinfo(Arguments arguments);
int run_sprio(Arguments arguments);
int run_squeue(Arguments arguments);
int run_sreport(Arguments arguments);
int run_srun(Arguments arguments);
int run_sshare(Arguments arguments);
int run_sstat(Arguments arguments);

int run_berth(Arguments arguments);

struct Command {
    std::string_view name;
    int (*run)(Arguments);
};

/// All but `berth`. BERTH_COMMANDS in CMakeLists.txt makes a link of each name.
std::span<const Command> command_table();
/// Those of `berth`.
std::vector<Command> subcommand_table();

}  // namespace berth::cli
