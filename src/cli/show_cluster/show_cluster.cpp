/// show_cluster: its options, and its one request.

#include <array>

#include <fmt/core.h>

#include "cli/flags.h"
#include "cli/queries.h"
#include "cli/show_cluster/report.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace show_cluster {
namespace {

constexpr Console console{"show_cluster"};

struct Options : Invocation, Query {};

constexpr Synopsis synopsis{"show_cluster", "",
                            "Shows what is free on each node, with totals by partition and by model of GPU.\n"
                            "A node is Idle, Running (it has jobs, and room for more), Busy (it has no CPU or no\n"
                            "memory left), Offline or Reserved. The figures of the last two are in brackets.",
                            true};

constexpr auto flags = std::to_array<Flag<Options>>({
    {{"partition", 'p', "NAMES", "only the nodes of these partitions"}, store_items<&Options::partitions>},
    {{"summarize", 's', "", "only the totals"}, set<&Options::only_totals>},
});

Result<> show(const Options& options) {
    if (!options.operands.empty())
        return fail(fmt::format("it does not take \"{}\"", options.operands[0]), "--partition chooses partitions");
    Client client;
    const ClusterStatus cluster = BERTH_TRY(or_fail("", describe_cluster(client, ClusterPart::Nodes)));
    print(BERTH_TRY(render(options, cluster)));
    return {};
}

}  // namespace
}  // namespace show_cluster

int run_show_cluster(Arguments arguments) {
    using namespace show_cluster;
    const Result<Options> options = parse_flags<Options>(synopsis, flags, arguments);
    if (!options) return console.fail_bare(options.error());
    const Result<> shown = options->is_answered ? Result<>{} : show(*options);
    return shown ? conclude(console, shown) : console.fail(shown.error());
}

}  // namespace berth::cli
