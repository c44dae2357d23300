/// New jobs: a user's script, and the site's types of app.

#include <unistd.h>

#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/cluster.h"
#include "cli/job_front_end.h"
#include "cli/queries.h"
#include "request/batch_command.h"
#include "syntax/constraint.h"
#include "syntax/duration.h"
#include "webapi/job_view.h"
#include "webapi/routes.h"

namespace berth::webapi {
namespace {

/// As sbatch would read it, in `folder`, with nothing in its environment but where the modules are.
Verdict<JobOptions> read_script(const std::string& script, const std::string& folder, std::vector<std::string> words,
                                const PortalRules& rules) {
    if (::chdir(folder.c_str()) != 0) return bad_input(fail_errno("cannot work in " + folder).error().message);
    const Result<Fd> text = memory_file("script", script);
    if (!text) return refuse(Denial::Failed, text.error().message);
    if (const Result<> given = redirect(STDIN_FILENO, *text); !given)
        return refuse(Denial::Failed, given.error().message);
    const std::string modules = "MODULEPATH=" + join(rules.module_paths, ":");
    const std::array environment{modules.c_str()};
    Parsed<JobOptions> options = read_batch_command(
        std::move(words), std::span{environment}.first(rules.module_paths.empty() ? 0 : 1), wall_clock());
    if (!options) return bad_input(options.error().error.message, options.error().error.hint);
    if (options->is_answered() || options->wait || !options->user.empty() || !options->group.empty())
        return bad_input("--help, --usage, --version, --wait, --uid and --gid are for sbatch on a command line");
    options->submission.payload.login_environment = true;
    return std::move(*options);
}

Verdict<proto::Accepted> submit(Call& call, const JobOptions& options) {
    const Result<proto::Request> request = cli::submit_request(options);
    if (!request) return refuse(Denial::Failed, request.error().message);
    return BERTH_TRY(call.client.call(*request)).accepted();
}

Verdict<Json> submit_and_tell(Call& call, const JobOptions& options) {
    const proto::Accepted accepted = BERTH_TRY(submit(call, options));
    Json advice = options.warnings;
    for (const std::string& line : options.advice) advice.push_back(line);
    for (const std::string& line : accepted.warnings()) advice.push_back(line);
    if (!options.test_only)
        return Json{{"id", std::to_string(accepted.job())}, {"advice", advice}, {"forecast", nullptr}};
    const Json forecast{{"start", accepted.forecast().start()},
                        {"partition", accepted.partition()},
                        {"nodes", accepted.forecast().node_list()},
                        {"cpus", accepted.cpus()}};
    return Json{{"id", nullptr}, {"advice", advice}, {"forecast", forecast}};
}

Verdict<JobOptions> job_of(const Call& call, const AppType& app, const PortalRules& rules) {
    const std::string script = fmt::format("#!/bin/sh\nexec berth-app {} {} {}\n", name_of(app.kind),
                                           shell_word(app.command), shell_word(app.image));
    JobOptions options =
        BERTH_TRY(read_script(script, call.home, {"--no-requeue", "--output=.cache/berth/app-%j.log"}, rules));
    JobRequest& request = options.submission.request;
    request.name = request.app = app.name;
    request.partitions = app.partition;
    request.qos = app.qos;
    request.time_limit = app.time_limit;
    request.resources = {.min_nodes = 1,
                         .max_nodes = 1,
                         .tasks = 1,
                         .cpus_per_task = app.cpus,
                         .memory_per_node = app.memory,
                         .gres = app.gpus == 0 ? "" : format_gres(std::array{Gres{"gpu", app.gpu_model, app.gpus}}),
                         .constraint = app.constraint};
    return options;
}

Verdict<proto::Accepted> try_launch(Call& call, const AppType& app, const PortalRules& rules) {
    JobOptions trial = BERTH_TRY(job_of(call, app, rules));
    trial.test_only = true;
    return submit(call, trial);
}

std::int64_t room_on(const NodeStatus& status, const AppType& app, std::uint32_t cpus) {
    const Node& node = status.node;
    if (cli::is_offline(status) || status.reserved) return 0;
    std::int64_t room =
        std::min<std::int64_t>((node.cpus - status.allocated_cpus) / cpus,
                               (node.memory - node.system_memory - status.allocated_memory) / app.memory);
    std::int64_t gpus = 0;
    for (std::size_t kind = 0; kind < node.gres.size(); ++kind) {
        const Gres& gres = node.gres[kind].gres;
        if (gres.name == "gpu" && (app.gpu_model.empty() || equals_ignoring_case(gres.type, app.gpu_model)))
            gpus += gres.count - status.allocated_gres.at(kind).gres.count;
    }
    if (app.gpus > 0) room = std::min(room, gpus / app.gpus);
    return std::max<std::int64_t>(0, room);
}

std::int64_t room_for(const cli::ClusterStatus& cluster, const AppType& app, std::uint32_t cpus) {
    const auto partition = std::ranges::find(cluster.partitions, app.partition, &Partition::name);
    if (partition == cluster.partitions.end() || partition->state != PartitionState::Up) return 0;
    const FeatureTest test = parse_constraint(app.constraint).value_or(Constraint{}).each;
    std::int64_t room = 0;
    for (const NodeIndex node : partition->nodes)
        room += test.passes(cluster[node].node.features) ? room_on(cluster[node], app, cpus) : 0;
    return room;
}

Verdict<std::map<std::string, std::int64_t>> count_running_apps(Call& call) {
    proto::ListJobs query;
    *query.mutable_filter() = cli::to_filter({.states = {JobState::Running}});
    query.set_with_hidden(true);
    std::map<std::string, std::int64_t> counts;
    BERTH_TRY(call.client.list_jobs(query, [&](const std::vector<Job>& jobs) {
        for (const Job& job : jobs) ++counts[job.request().app];
    }));
    return counts;
}

}  // namespace

Verdict<Json> submit_script(Call& call) {
    std::string folder = call.body.value("folder", "");
    if (folder == "~" || folder.starts_with("~/")) folder.replace(0, 1, ".");
    if (!folder.starts_with('/')) folder = call.home + '/' + folder;
    JobOptions options = BERTH_TRY(read_script(call.body.at("script"), folder, {}, BERTH_TRY(call.rules())));
    options.test_only = options.test_only || call.body.value("test_only", false);
    return submit_and_tell(call, options);
}

Verdict<Json> launch_app(Call& call) {
    const PortalRules rules = BERTH_TRY(call.rules());
    const AppType* const app = rules.find_app(call.id);
    if (app == nullptr)
        return refuse(Denial::NotSupported, fmt::format("the site has no type of app called {}", call.id));
    const Duration limit{call.body.value("time_limit", app->time_limit.count())};
    if (limit <= 0s || limit > app->max_time)
        return bad_input(fmt::format("{} may run for up to {}", app->name, format_duration(app->max_time)));
    JobOptions options = BERTH_TRY(job_of(call, *app, rules));
    options.submission.request.time_limit = std::chrono::ceil<std::chrono::minutes>(limit);
    return submit_and_tell(call, options);
}

Verdict<Json> get_apps(Call& call) {
    const PortalRules rules = BERTH_TRY(call.rules());
    const Verdict<cli::ClusterStatus> cluster = cli::describe_cluster(call.client, cli::ClusterPart::Nodes);
    std::map<std::string, std::int64_t> in_use = BERTH_TRY(count_running_apps(call));
    Json types = Json::array();
    for (const AppType& app : rules.apps) {
        const Verdict<proto::Accepted> tried = try_launch(call, app, rules);
        // It may get whole cores.
        const std::uint32_t cpus = tried ? tried->cpus() : app.cpus;
        types.push_back({
            {"name", app.name},
            {"about", app.about},
            {"kind", name_of(app.kind)},
            {"partition", app.partition},
            {"cpus", cpus},
            {"memory", app.memory.count()},
            {"gpus", app.gpus},
            {"gpu_model", app.gpu_model},
            {"time_limit", app.time_limit.count()},
            {"max_time", app.max_time.count()},
            {"available", cluster ? Json(room_for(*cluster, app, cpus)) : Json{}},
            {"in_use", in_use[app.name]},
            {"start", tried ? Json(tried->forecast().start()) : Json{}},
            {"problem",
             tried ? Json{} : Json(tried.error().hint.empty() ? to_string(tried.error().denial) : tried.error().hint)},
        });
    }
    return types;
}

}  // namespace berth::webapi
