/// squeue: asks for the jobs and for no more than the report needs.

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "cli/queries.h"
#include "cli/squeue/report.h"
#include "cli/terminal.h"

namespace berth::cli {
namespace squeue {
namespace {

constexpr Console console{"squeue"};
constexpr std::string_view load_error = "slurm_load_jobs error: ";

Result<std::vector<Job>> fetch_jobs(Client& client, const Options& options, const Report& report) {
    const ListingExtras extras{.forecasts = report.needs(Need::Forecasts),
                               .files = report.needs(Need::Files),
                               .hidden = options.hidden || !options.jobs.empty(),
                               .steps = options.step_list.has_value()};
    auto jobs = list_jobs(client, options, extras);
    // An unknown task is an error only if its array is unknown too.
    if (!jobs && jobs.error().denial == Denial::InvalidJobId && options.jobs.size() == 1 && options.jobs[0].tasks) {
        if (list_jobs(client, {.jobs = {{.id = options.jobs[0].id}}}, {})) return {};
    }
    if (!jobs) return fail_with(load_error, jobs.error());
    present_chosen_tasks(*jobs, options.jobs);
    if (options.step_list) add_script_steps(*jobs);
    if (report.needs(Need::EndedSteps)) BERTH_TRY(or_fail(load_error, recall_steps(client, *jobs)));
    return std::move(*jobs);
}

/// The user and the controller may know a node by different names.
Result<> resolve_nodes(Client& client, std::vector<std::string>& names) {
    Verdict<ClusterStatus> described = describe_cluster(client, ClusterPart::Nodes);
    if (!described && described.error().denial == Denial::AccessDenied) return {};  // PrivateData.
    const ClusterStatus cluster = BERTH_TRY(or_fail(load_error, std::move(described)));
    std::unordered_map<std::string_view, std::string_view> known;
    for (const NodeStatus& status : cluster.nodes) known.emplace(status.node.name, status.node.name);
    for (const NodeStatus& status : cluster.nodes) known.emplace(status.node.host_name(), status.node.name);
    for (std::string& name : names) {
        const auto found = known.find(name == "localhost" ? real_hostname() : name);
        if (found == known.end())
            return fail(fmt::format("squeue: error: Invalid node name {}", name), "`sinfo -N` lists the nodes");
        name = found->second;
    }
    return {};
}

void report_unknown_users(std::span<const std::string> users, std::span<const Job> jobs) {
    for (const std::string& user : users) {
        // To ask the name service takes longer.
        const auto is_theirs = [&](const Job& job) {
            return job.owner().user == user || std::to_string(std::to_underlying(job.owner().uid)) == user;
        };
        if (user.empty() || std::ranges::any_of(jobs, is_theirs) || user_exists(user)) continue;
        console.bare(fmt::format("squeue: error: Invalid user: {}\n", user));
    }
}

Result<> run(Arguments arguments) {
    Options options = BERTH_TRY(parse_options(arguments));
    if (options.is_answered) return {};
    const Report report = BERTH_TRY(Report::compile(options));
    for (const std::string& complaint : report.complaints()) console.error(complaint);

    Client client;
    Context context{.notation = current_notation(console, false),
                    .sizes = {.convert = options.convert},
                    .task_lists = TaskListLimit::from_environment()};
    if (options.clusters || report.needs(Need::Cluster))
        context.cluster = BERTH_TRY(require_cluster(client, "squeue", options.clusters.value_or("all")));
    if (!options.nodes.empty()) BERTH_TRY(resolve_nodes(client, options.nodes));

    return repeat(options.interval, [&]() -> Result<> {
        const std::vector<Job> jobs = BERTH_TRY(fetch_jobs(client, options, report));
        if (report.needs(Need::Accounts)) context.accounts = BERTH_TRY(or_fail(load_error, list_accounts(client))).tree;
        context.closed_nodes = BERTH_TRY(or_fail(load_error, closed_nodes(client, jobs)));
        report_unknown_users(options.users, jobs);
        context.notation.now = wall_clock();
        std::string out;
        report.write(jobs, context, out, print_when_full);
        print(out);
        return {};
    });
}

}  // namespace
}  // namespace squeue

int run_squeue(Arguments arguments) { return conclude(squeue::console, squeue::run(arguments)); }

}  // namespace berth::cli
