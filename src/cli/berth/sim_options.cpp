#include "cli/berth/sim_options.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/text.h"
#include "model/job_request.h"
#include "syntax/date.h"

namespace berth::cli {
namespace {

using O = SimOptions;

std::unexpected<Error> misuse(std::string_view fault, std::string hint = "`berth sim --help` says how to use it") {
    return fail(fmt::format("berth: error: {}", fault), std::move(hint));
}

Result<> add_policies(O& options, std::string_view list) {
    for (const std::string& name : filter_items(to_lower(list))) {
        const auto* const found = std::ranges::find(discipline_names, name);
        if (found == discipline_names.end()) {
            return misuse(fmt::format("there is no policy \"{}\"", name),
                          fmt::format("the policies are {}", fmt::join(discipline_names, ", ")));
        }
        const auto policy = static_cast<Discipline>(found - discipline_names.begin());
        if (std::ranges::count(options.policies, policy) == 0) options.policies.push_back(policy);
    }
    return {};
}

Result<> add_configuration(O& options, std::string_view path) {
    if (path.empty()) return misuse("--config needs the path of a slurm.conf");
    options.configurations.emplace_back(path);
    return {};
}

Result<> take_processors(O& options, std::string_view text) {
    options.processors = parse_number<std::uint32_t>(text);
    if (options.processors > 0U && options.processors <= max_count) return {};
    return misuse(fmt::format("--processors takes a number from 1 to {}, not \"{}\"", max_count, text));
}

template <std::optional<Time> O::* member>
Result<> take_date(O& options, std::string_view text) {
    const Result<Time> time = parse_date(text, wall_clock(), Tense::Past);
    if (!time) return misuse(fmt::format("\"{}\" is not a date", text), time.error().hint);
    options.*member = *time;
    return {};
}

constexpr Synopsis synopsis{
    "berth sim", "[TRACE]",
    "Replays a workload through Berth's own scheduler on a virtual clock, and reports waits, slowdown,\n"
    "utilization and each account's share. TRACE is in Standard Workload Format or is the output of\n"
    "`sacct --parsable2`, plain or gzip; \"-\" is standard input. Each policy runs on each configuration,\n"
    "and the results are set side by side.",
    true};

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"policy", 'p', "fcfs|easy|backfill|responsive", "several may be listed; by default backfill, or the configuration's own"}, add_policies},
    {{"config", 'c', "FILE", "use the nodes and rules of this slurm.conf; may be repeated"}, add_configuration},
    {{"processors", 'n', "COUNT", "without --config, the size of the one pool; by default the trace's"}, take_processors},
    {{"history", 0, "", "replay the running cluster's finished jobs in place of a trace"}, set<&O::reads_history>},
    {{"since", 'S', "TIME", "with --history, only jobs submitted from then on"}, take_date<&O::since>},
    {{"until", 'E', "TIME", "with --history, only jobs submitted before then"}, take_date<&O::until>},
    {{"recorded", 0, "", "compare with the schedule that the trace records"}, set<&O::adds_recorded>},
    {{"forecasts", 0, "", "report the errors of the planned and likely starts that `berth why` gives"}, set<&O::checks_forecasts>},
    {{"json", 0, "", "print JSON in place of tables"}, set<&O::prints_json>},
    {{"html", 0, "FILE", "also write a report with plots"}, store<&O::html>},
});
// clang-format on

}  // namespace

Result<SimOptions> parse_sim_options(Arguments arguments) {
    O options = BERTH_TRY(parse_flags<O>(synopsis, flags, arguments));
    if (options.is_answered) return options;
    if (options.operands.size() + (options.reads_history ? 1 : 0) != 1)
        return misuse("berth sim needs either one TRACE or --history");
    if (!options.reads_history && (options.since || options.until))
        return misuse("--since and --until go with --history");
    if (options.since && options.until && options.since >= options.until)
        return misuse("--since is not before --until");
    if (options.processors && !options.configurations.empty())
        return misuse("--processors sizes the pool, and with --config there is none");
    if (options.html == "") return misuse("--html needs the name of a file");
    return options;
}

}  // namespace berth::cli
