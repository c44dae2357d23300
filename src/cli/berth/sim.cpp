/// berth sim: becomes berth-sim, so that every other command is spared the scheduler's size.

#include <unistd.h>

#include "base/process.h"
#include "cli/berth/sim_options.h"
#include "cli/berth/subcommands.h"

namespace berth::cli {

int run_sim(Arguments arguments) {
    constexpr Console console{"berth"};
    const Result<SimOptions> options = parse_sim_options(arguments);
    if (!options) return console.fail_bare(options.error(), bad_usage);
    if (options->is_answered) return 0;
    std::string program = own_folder() + "/berth-sim";
    arguments.front() = program.data();
    ::execv(program.c_str(), arguments.data());
    return console.fail(fail_errno("cannot start " + program).error());
}

}  // namespace berth::cli
