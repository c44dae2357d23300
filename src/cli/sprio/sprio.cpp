/// sprio: its options, and the requests that they make.

#include <array>

#include <fmt/core.h>

#include "cli/queries.h"
#include "cli/sprio/report.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace sprio {
namespace {

constexpr Console console{"sprio"};
constexpr std::string_view load_error = "Couldn't get priority factors from controller: ";

using O = Options;

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"clusters|cluster", 'M', "NAMES", "answer only if this cluster is among these", "SLURM_CLUSTERS"}, store<&O::clusters>},
    {{"federation", 0, "", "no effect: there is one cluster"}, no_effect},
    {{"format", 'o', "FORMAT", "choose the columns, as in \"%i %u %Y %F\"", "SPRIO_FORMAT"}, store<&O::format>},
    {{"jobs", 'j', "[IDS]", "only these jobs"}, store<&O::jobs>},
    {{"local", 0, "", "no effect: there is one cluster"}, no_effect},
    {{"long", 'l', "", "show every factor, and the user"}, set<&O::long_form>},
    {{"noheader", 'h', "", "leave out the header"}, set<&O::no_header>},
    {{"norm", 'n', "", "show the factors before they are weighted"}, set<&O::normalised>},
    {{"partition", 'p', "NAMES", "only in these partitions"}, store_items<&O::partitions>},
    {{"sibling", 0, "", "no effect: there is one cluster"}, no_effect},
    {{"sort", 'S', "KEYS", "sort by these letters of --format, as in u,-y"}, store<&O::sort>},
    {{"user|users", 'u', "NAMES", "only these users' jobs"}, store_items<&O::users>},
    {{"verbose", 'v', "", "no effect: there is no log of plugins to show"}, no_effect},
    {{"weights", 'w', "", "show the site's weights instead"}, set<&O::weights>},
});
// clang-format on

Result<Options> parse_options(Arguments arguments) {
    constexpr Synopsis synopsis{"sprio", "", "Lists the parts of each waiting job's priority."};
    Options options = BERTH_TRY(parse_flags<Options>(synopsis, flags, arguments));
    if (options.jobs == "" && options.operands.size() == 1) options.jobs = std::exchange(options.operands, {})[0];
    if (options.jobs == "") options.jobs.reset();
    if (options.operands.empty()) return options;
    return fail("sprio: error: Unrecognized option: " + options.operands[0], "-j names jobs");
}

Result<std::vector<Job>> fetch_jobs(Client& client, const Options& options) {
    const auto refs = parse_job_refs(options.jobs.value_or(""));
    if (!refs) return fail("sprio: error: Invalid job id: " + refs.error().message, refs.error().hint);
    auto jobs = list_jobs(client, {.jobs = *refs, .users = options.users, .states = {JobState::Pending}},
                          {.hidden = true, .priorities = true});
    if (!jobs && jobs.error().denial == Denial::InvalidJobId) return {};
    for (const std::string& user : options.users) {
        if (jobs && jobs->empty() && !user_exists(user))
            console.bare(fmt::format("sprio: error: Invalid user: {}\n", user));
    }
    return or_fail(load_error, std::move(jobs));
}

Result<> run(Arguments arguments) {
    const Options options = BERTH_TRY(parse_options(arguments));
    if (options.is_answered) return {};
    for (const std::string& letter : unknown_letters(options))
        console.error("Invalid job format specification: " + letter);

    Client client;
    if (options.clusters) BERTH_TRY(require_cluster(client, "sprio", *options.clusters));
    const ClusterStatus cluster = BERTH_TRY(or_fail(load_error, describe_cluster(client, ClusterPart::Settings)));
    if (!cluster.priority.multifactor) {
        return fail(
            "You are not running a supported priority plugin\n(priority/basic).\n"
            "Only 'priority/multifactor' is supported.",
            "jobs start in the order of their submission; PriorityType=priority/multifactor changes that");
    }
    const std::vector<Job> jobs = options.weights ? std::vector<Job>{} : BERTH_TRY(fetch_jobs(client, options));
    print(BERTH_TRY(render(options, cluster, jobs)));
    return {};
}

}  // namespace
}  // namespace sprio

int run_sprio(Arguments arguments) { return conclude(sprio::console, sprio::run(arguments)); }

}  // namespace berth::cli
