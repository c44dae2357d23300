/// sreport: its options and commands, and the requests that they make.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/tres.h"
#include "cli/flags.h"
#include "cli/queries.h"
#include "cli/sreport/report.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace sreport {
namespace {

using Text = std::string_view;

constexpr Console console{"sreport"};
constexpr Text error_lead = "sreport: error: ";

struct Options : Invocation, Style {
    std::string clusters;
    std::string resources;
};

using O = Options;
using enum RuledStyle::Form;

Result<> set_time(Options& options, Text value) {
    options.time = BERTH_TRY(find_time_format(value));
    return {};
}

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"all_clusters", 'a', "", "no effect: there is one cluster"}, no_effect},
    {{"cluster|clusters", 'M', "NAMES", "answer only if this cluster is among these", "SREPORT_CLUSTER"}, store<&O::clusters>},
    {{"federation", 0, "", "no effect: there is one cluster"}, no_effect},
    {{"local", 0, "", "no effect: there is one cluster"}, no_effect},
    {{"noheader", 'n', "", "leave out the title and the header"}, set<&O::no_header>},
    {{"parsable", 'p', "", "end each value with a bar"}, set<&O::form, Terminated>},
    {{"parsable2", 'P', "", "put a bar between values"}, set<&O::form, Separated>},
    {{"quiet", 'Q', "", "no effect: only errors are said"}, no_effect},
    {{"time", 't', "UNIT", "Seconds, Minutes, Hours, Percent, SecPer, MinPer or HourPer"}, set_time},
    {{"tres", 'T', "NAMES", "report on these resources, or on ALL, and not on CPUs", "SREPORT_TRES"}, store<&O::resources>},
    {{"verbose", 'v', "", "no effect: there is no log of plugins to show"}, no_effect},
});
// clang-format on

struct Session {
    Options options;
    Client client;
};

/// Users are ranked by the first.
Result<std::vector<std::string>> choose_tres(Text list, std::span<const std::string> tracked) {
    const std::vector<Text> known = slurm_tres(tracked);
    if (equals_ignoring_case(list, "ALL")) return std::vector<std::string>{known.begin(), known.end()};
    std::vector<std::string> names = split_list(to_lower(list));
    for (const std::string& name : names) {
        if (std::ranges::count(known, name) == 0)
            return fail("sreport: fatal: No valid TRES given",
                        fmt::format("{} is not one of {}", name, join(tracked, ", ")));
    }
    return names;
}

/// Nothing if the nodes are private.
Quantities capacity_of(Client& client) {
    const Verdict<ClusterStatus> cluster = describe_cluster(client, ClusterPart::PricedNodes);
    Quantities sum;
    if (!cluster) return sum;
    const auto partitions = partitions_by_node(*cluster);
    for (std::size_t i = 0; i < partitions.size(); ++i)
        add(sum, quantities_of(tres_of(*cluster, cluster->nodes[i].node, partitions[i])));
    add(sum, "node", static_cast<double>(partitions.size()));
    for (const LicenceUse& licence : cluster->licences)
        add(sum, to_lower("license/" + licence.name), static_cast<double>(licence.total));
    return sum;
}

Result<> report(Session& session, Words words) {
    const Query query = BERTH_TRY(read_query(words, wall_clock()));
    for (const std::string& clusters : {session.options.clusters, query.clusters}) {
        if (!clusters.empty()) BERTH_TRY(require_cluster(session.client, "sreport", clusters));
    }
    const AccountListing listing = BERTH_TRY(or_fail(error_lead, list_accounts(session.client)));
    session.options.tres = BERTH_TRY(choose_tres(session.options.resources, listing.tres));

    proto::Request request;
    request.mutable_sum_usage()->set_since(query.period.from.time_since_epoch().count());
    request.mutable_sum_usage()->set_until(query.period.until.time_since_epoch().count());
    const proto::Reply reply = BERTH_TRY(or_fail(error_lead, session.client.call(request)));
    const Facts facts{listing.cluster, decoded<UsageReport>(reply.usage()), Directory{listing.tree},
                      query.kind == Kind::Utilization ? capacity_of(session.client) : Quantities{}};
    print(BERTH_TRY(render(query, session.options, facts)));
    return {};
}

template <RuledStyle::Form form>
Result<> set_form(Session& session, Words /*words*/) {
    session.options.form = form;
    return {};
}

Result<> time(Session& session, Words words) {
    if (words.size() != 2)
        return fail(fmt::format("too {} arguments for keyword:time", words.size() < 2 ? "few" : "many"));
    return set_time(session.options, words[1]);
}

Result<> version(Session& /*session*/, Words /*words*/) {
    print_version();
    return {};
}

constexpr Text command_help =
    "Reports:\n"
    "  cluster Utilization\n"
    "  cluster AccountUtilizationByUser [Accounts=NAME,...] [Users=NAME,...] [Tree]\n"
    "  cluster UserUtilizationByAccount [Accounts=NAME,...] [Users=NAME,...]\n"
    "  user TopUsage [Accounts=NAME,...] [Users=NAME,...] [TopCount=N] [Group]\n"
    "Each takes Start=DATE, End=DATE and Format=FIELD,... Without dates, it covers yesterday.\n"
    "Other commands: time UNIT, parsable, parsable2, nonparsable, version, exit\n";

Result<> help(Session& /*session*/, Words /*words*/) {
    print(command_help);
    return {};
}

struct Command {
    Text keyword;
    std::size_t least;
    Result<> (*run)(Session&, Words);  // Its words start with its own.
};

// clang-format off
constexpr auto commands = std::to_array<Command>({
    {"cluster", 1, report}, {"user", 1, report}, {"job", 1, report}, {"reservation", 2, report}, {"time", 1, time},
    {"parsable", 4, set_form<Terminated>}, {"parsable2", 9, set_form<Separated>}, {"nonparsable", 4, set_form<Aligned>},
    {"version", 4, version}, {"help", 1, help},
});
// clang-format on

Result<> run_command(Session& session, Words words) {
    const Command* const command = find_keyword(commands, words[0]);
    if (command == nullptr) return fail("invalid keyword: " + words[0], "`sreport help` lists the reports");
    return command->run(session, words);
}

}  // namespace
}  // namespace sreport

int run_sreport(Arguments arguments) {
    using namespace sreport;
    constexpr Synopsis synopsis{"sreport", "[COMMAND]",
                                "Sums up the use of the cluster over a period. `sreport help` lists the reports.\n"
                                "Without a command, it reads them from standard input.",
                                true, [] { return std::string{command_help}; }};
    auto options = parse_flags<Options>(synopsis, flags, arguments);
    if (!options) return console.fail_bare(options.error());
    if (options->is_answered) return 0;
    Session session{*options, Client{}};
    return run_or_converse(console, options->operands, [&](Words words) { return run_command(session, words); });
}

}  // namespace berth::cli
