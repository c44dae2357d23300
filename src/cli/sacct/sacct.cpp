/// sacct: streams the history through the report.

#include <unistd.h>

#include <fmt/core.h>

#include "api/job_file.h"
#include "base/text.h"
#include "cli/queries.h"
#include "cli/sacct/report.h"
#include "cli/terminal.h"
#include "syntax/date.h"

namespace berth::cli {
namespace sacct {
namespace {

constexpr Console console{"sacct"};
constexpr std::string_view error_lead = "sacct: error: ";

Result<> print_scripts(Client& client, std::span<const JobRef> jobs) {
    constexpr std::size_t rule_width = 80;
    for (const JobRef& job : jobs) {
        const auto script = read_script(client, job);
        if (!script && script.error().denial != Denial::InvalidJobId) return fail_with(error_lead, script.error());
        print(fmt::format("Batch Script for {}\n{:-<{}}\n{}\n", to_string(job), "", rule_width,
                          script.value_or("NONE\n")));
    }
    return {};
}

/// Tells a name that is misspelt from one that has no jobs.
Result<> explain_empty_listing(const Options& options) {
    for (const std::string& user : options.users) {
        if (!parse_number<uid_t>(user) && !user_exists(user))
            return fail(fmt::format("sacct: error: Invalid user id: {}", user));
    }
    for (const std::string& group : options.groups) {
        if (!group_exists(group)) return fail(fmt::format("sacct: error: Invalid group id: {}", group));
    }
    if (!options.states.empty() && options.jobs.empty() && !options.end)
        console.advise("without -E, --state looks at one moment only; try -S START -E now");
    return {};
}

Result<> check_qos(const Options& options, const AccountTree& accounts) {
    std::vector<std::string> names;
    names.reserve(accounts.qos.size());
    for (const Qos& qos : accounts.qos) names.push_back(qos.name);
    for (const std::string& name : options.qos) {
        if (qos_id(accounts, to_lower(name)) != 0) continue;
        return fail(
            fmt::format("sacct: error: You gave a bad qos '{}'. Valid QOS's are {}\n"
                        "sacct: fatal: problem processing qos list",
                        name, join(names, ",")));
    }
    return {};
}

Result<Context> make_context(Client& client, const Options& options, const Table& table) {
    Context context{.notation = current_notation(console, true),
                    .sizes = static_cast<const SizeStyle&>(options),
                    .task_lists = TaskListLimit::from_environment(),
                    .with_steps = !options.allocations_only};
    if (options.clusters || needs(table, Need::Cluster))
        context.cluster = BERTH_TRY(or_fail(error_lead, ping(client))).cluster();
    if (!options.associations.empty() || !options.qos.empty() || needs(table, Need::Accounts))
        context.accounts = BERTH_TRY(or_fail(error_lead, list_accounts(client))).tree;
    BERTH_TRY(check_qos(options, context.accounts));
    return context;
}

proto::ListHistory make_query(const Options& options, const Table& table, Interval window) {
    proto::ListHistory query;
    *query.mutable_filter() = to_filter(options);
    if (!options.all_users && options.users.empty() && options.jobs.empty() && ::getuid() != 0)
        query.mutable_filter()->add_users(own_user());
    query.set_since(window.from.time_since_epoch().count());
    query.set_until(window.until.time_since_epoch().count());
    query.set_with_earlier_attempts(options.duplicates);
    query.set_with_steps(!options.allocations_only || needs(table, Need::Steps));
    return query;
}

Result<> fetch(Client& client, const Options& options, const proto::ListHistory& query,
               const std::function<void(std::vector<Job>&)>& visit) {
    if (!options.archive) return or_fail(error_lead, client.list_history(query, visit));
    Result<std::vector<Job>> jobs = read_job_files(*options.archive, query_of(query, {}));
    if (!jobs) return fail(std::string{error_lead} + jobs.error().message, jobs.error().hint);
    visit(*jobs);
    return {};
}

Result<> run(Arguments arguments) {
    const Options options = BERTH_TRY(parse_options(arguments));
    if (options.list_fields) print(list_fields(fields()));
    if (options.is_answered || options.list_fields) return {};
    const Table table = BERTH_TRY(compile_table(options));
    Client client;
    if (options.scripts) return print_scripts(client, options.jobs);

    Context context = BERTH_TRY(make_context(client, options, table));
    const Interval window = BERTH_TRY(options.window(context.notation.now));
    if (options.truncate) context.truncate_to = window;
    if (options.verbose)
        console.note(
            fmt::format("Jobs in the time window from {} to {}", format_date(window.from), format_date(window.until)));

    std::string out;
    table.append_header(out);
    Report report{options, table, context, window};
    bool is_empty = true;
    if (!options.is_void && includes_cluster(options.clusters.value_or("all"), context.cluster)) {
        BERTH_TRY(fetch(client, options, make_query(options, table, window), [&](std::vector<Job>& jobs) {
            is_empty = is_empty && jobs.empty();
            present_chosen_tasks(jobs, options.jobs);
            report.add(jobs, out);
            print_when_full(out);
        }));
    }
    if (is_empty) BERTH_TRY(explain_empty_listing(options));
    report.finish(out);
    print(out);
    return {};
}

}  // namespace
}  // namespace sacct

int run_sacct(Arguments arguments) { return conclude(sacct::console, sacct::run(arguments)); }

}  // namespace berth::cli
