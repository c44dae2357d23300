/// What `berth` itself does. Each takes the command line from its own name on, and returns the exit status.
#pragma once

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/flags.h"

namespace berth::cli {

int run_backup(Arguments arguments);
int run_check(Arguments arguments);
int run_down(Arguments arguments);
int run_env(Arguments arguments);
int run_guard(Arguments arguments);
int run_hardware(Arguments arguments);
int run_hosts(Arguments arguments);
int run_init(Arguments arguments);
int run_invite(Arguments arguments);
int run_join(Arguments arguments);
int run_migrate(Arguments arguments);
int run_portal(Arguments arguments);
int run_restore(Arguments arguments);
int run_revoke(Arguments arguments);
int run_sim(Arguments arguments);
int run_status(Arguments arguments);
int run_transfer(Arguments arguments);
int run_up(Arguments arguments);
int run_wait(Arguments arguments);
int run_why(Arguments arguments);

inline constexpr int bad_usage = 2;

/// Reads a subcommand's options and runs it. One whose synopsis names no operands takes none, and
/// one whose operands open with a bracket needs none.
template <class Options>
int run_subcommand(const Synopsis& synopsis, std::span<const Flag<Options>> flags, Arguments arguments,
                   Result<int> (*run)(const Options&)) {
    constexpr Console console{"berth"};
    const Result<Options> options = parse_flags(synopsis, flags, arguments);
    if (!options) return console.fail_bare(options.error(), bad_usage);
    if (options->is_answered) return 0;
    if (synopsis.operands.empty() != options->operands.empty() && !synopsis.operands.starts_with('[')) {
        const std::string name{synopsis.command};
        const std::string fault = synopsis.operands.empty() ? " does not take \"" + options->operands.front() + '"'
                                                            : " needs " + std::string{synopsis.operands};
        return console.fail({name + fault, '`' + name + " --help` says how to use it"}, bad_usage);
    }
    const Result<int> status = run(*options);
    return status ? *status : console.fail(status.error());
}

}  // namespace berth::cli
