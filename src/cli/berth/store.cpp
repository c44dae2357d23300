/// berth backup, restore and migrate: copying the store. berthd has the libraries for the work.

#include <filesystem>

#include <fmt/core.h>

#include "api/trust_files.h"
#include "base/text.h"
#include "cli/berth/configuration.h"
#include "cli/berth/daemons.h"
#include "cli/berth/subcommands.h"

namespace berth::cli {
namespace {

struct Options : Invocation {
    std::optional<std::string> configuration;
};

constexpr auto flags = std::to_array<Flag<Options>>({
    {{"config", 'c', "SLURM_CONF", "whose berth.conf names the store, unless `berth init` or `berth up` has said"},
     store<&Options::configuration>},
});

constexpr Synopsis backup_synopsis{
    "berth backup", "FILE",
    "Copies the store, as of one moment, to a new file while the cluster goes on. Run it\n"
    "on a controller's host. The file holds users' scripts and the cluster's key.",
    true};

constexpr Synopsis restore_synopsis{"berth restore", "FILE",
                                    "Puts a backup in place of the store, while the controller is stopped. An SQLite\n"
                                    "store is set aside, and a PostgreSQL database must be a new one. What has\n"
                                    "happened since the backup is forgotten, so jobs that ran since will run again.",
                                    true};

constexpr Synopsis migrate_synopsis{"berth migrate", "",
                                    "Moves the store from SQLite to the new PostgreSQL database that Store names in\n"
                                    "berth.conf. Running jobs go on. On the controller's host:\n"
                                    "  berth down; berth migrate; berth up",
                                    true};

Result<int> run(std::string verb, const Options& options) {
    if (options.operands.size() > 1) return fail(fmt::format("berth {} takes one file", verb));
    const StateDir dir = absolute(StateDir::own());
    const Fd turn = verb == "backup" ? Fd{} : BERTH_TRY(take_turn(dir));
    std::vector<std::string> words{std::move(verb), dir.path()};
    for (std::error_code error; const std::string& file : options.operands)
        words.push_back(std::filesystem::absolute(file, error));
    if (options.configuration)
        words.insert(words.end(), {BERTH_TRY(read_configuration(*options.configuration)).path, "--site-programs"});
    else if (!TrustFiles{dir}.is_member())
        std::ranges::copy(noted_site(dir), std::back_inserter(words));
    if (const std::string said = BERTH_TRY(run_berthd(std::move(words))); !said.empty())
        fmt::print("{}\n", printable(said));
    return 0;
}

}  // namespace

int run_backup(Arguments arguments) {
    return run_subcommand<Options>(backup_synopsis, flags, arguments,
                                   [](const Options& o) { return run("backup", o); });
}

int run_restore(Arguments arguments) {
    return run_subcommand<Options>(restore_synopsis, flags, arguments,
                                   [](const Options& o) { return run("restore", o); });
}

int run_migrate(Arguments arguments) {
    return run_subcommand<Options>(migrate_synopsis, flags, arguments,
                                   [](const Options& o) { return run("migrate", o); });
}

}  // namespace berth::cli
