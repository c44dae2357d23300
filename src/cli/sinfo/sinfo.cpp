/// sinfo: asks for the nodes and partitions, and prints the report.

#include <fmt/core.h>

#include "cli/queries.h"
#include "cli/sinfo/report.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace sinfo {
namespace {

constexpr Console console{"sinfo"};

Result<> run(Arguments arguments) {
    const Options options = BERTH_TRY(parse_options(arguments));
    if (options.is_answered) return {};
    for (const std::string& complaint : format_complaints(options)) console.bare(complaint);
    // Slurm passes over these without a word.
    if (!options.operands.empty())
        console.advise(fmt::format("{} has no effect; -p names partitions", options.operands[0]));
    if (options.format && options.named_format) console.advise("-o has no effect beside -O");

    Client client;
    if (options.clusters) BERTH_TRY(require_cluster(client, "sinfo", *options.clusters));
    Notation notation = current_notation(console, false);
    return repeat(options.interval, [&]() -> Result<> {
        const auto cluster =
            BERTH_TRY(options.reservations
                          ? or_fail("slurm_load_reservations: ", describe_cluster(client, ClusterPart::Reservations))
                          : or_fail("slurm_load_partitions: ", describe_cluster(client, ClusterPart::Nodes)));
        notation.now = wall_clock();
        print(BERTH_TRY(render(options, cluster, notation)));
        return {};
    });
}

}  // namespace
}  // namespace sinfo

int run_sinfo(Arguments arguments) { return conclude(sinfo::console, sinfo::run(arguments)); }

}  // namespace berth::cli
