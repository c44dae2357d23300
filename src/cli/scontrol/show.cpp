/// `scontrol show`: finds the records that were asked for, and prints them.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <unordered_map>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/step.h"
#include "cli/scontrol/job_sheet.h"
#include "cli/scontrol/site_sheets.h"
#include "cli/scontrol/verbs.h"
#include "syntax/hostlist.h"

namespace berth::cli::scontrol {
namespace {

/// What follows the kind of record, if anything does.
using Name = std::optional<std::string_view>;

/// Slurm says on standard output that something is missing, and fails.
Result<> not_found(const Session& session, std::string_view what, std::string hint = {}) {
    if (!session.quiet) print(printable(what) + " not found\n");
    return fail("", std::move(hint));
}

Result<> none_in_system(const Session& session, std::string_view things) {
    if (!session.quiet) print(fmt::format("No {} in the system\n", things));
    return {};
}

Result<> show_jobs(Session& session, Name id) {
    constexpr std::string_view load_error = "slurm_load_jobs error: ";
    JobSelection selection{.states = all_job_states()};
    if (id) {
        const auto ref = parse_job_ref(*id);
        if (!ref || !ref->step.empty()) {
            return fail("scontrol_print_job error: Invalid job id specified",
                        ref ? "`scontrol show step` shows a step" : ref.error().hint);
        }
        selection.jobs = {*ref};
    }
    const ListingExtras extras{
        .forecasts = true, .files = true, .shares = session.style.details, .hidden = session.hidden || id};
    auto jobs = list_jobs(session.client, selection, extras);
    if (!jobs && id && jobs.error().denial == Denial::InvalidJobId) {
        const JobRef& ref = selection.jobs[0];
        if (ref.tasks && list_jobs(session.client, {.jobs = {{.id = ref.id}}}, {}))
            return not_found(session, fmt::format("Job {}", *id));
        if (session.quiet) return fail("");
    }
    if (!jobs) return fail_with(load_error, jobs.error());
    if (jobs->empty()) return id ? not_found(session, fmt::format("Job {}", *id)) : none_in_system(session, "jobs");

    std::ranges::sort(*jobs, {}, &Job::id);
    // Asked for an array, Slurm gives the record that has its id, and then the others from the latest back.
    if (id) std::reverse(jobs->begin() + 1, jobs->end());
    if (session.style.details) BERTH_TRY(or_fail(load_error, recall_steps(session.client, *jobs)));
    const NodeNames closed = BERTH_TRY(or_fail(load_error, closed_nodes(session.client, *jobs)));
    std::string out;
    for (Job& job : *jobs) {
        if (id && selection.jobs[0].tasks) collapse_lone_task(job);
        out += job_sheet(job, session.style, closed);
        print_when_full(out);
    }
    print(out);
    return {};
}

Result<> show_steps(Session& session, Name id) {
    JobSelection selection{.states = {JobState::Running, JobState::Suspended, JobState::Completing}};
    if (id) {
        const auto ref = parse_job_ref(*id);
        if (!ref) return fail("slurm_get_job_steps error: Invalid job id specified", ref.error().hint);
        selection.jobs = {*ref};
    }
    auto listed = list_jobs(session.client, selection, {.hidden = session.hidden || id, .steps = true});
    std::vector<Job> jobs = BERTH_TRY(or_fail("slurm_get_job_steps error: ", std::move(listed)));
    std::ranges::sort(jobs, {}, &Job::id);
    add_script_steps(jobs);
    std::string out;
    for (const Job& job : jobs) {
        if (!job.run) continue;
        for (const Step& step : job.run->steps) {
            if (is_named(selection.jobs, job, step)) out += step_sheet(job, step, session.style);
        }
    }
    if (out.empty())
        return id ? not_found(session, fmt::format("Job step {}", *id)) : none_in_system(session, "job steps");
    print(out);
    return {};
}

Result<> show_nodes(Session& session, Name list) {
    const auto cluster =
        BERTH_TRY(or_fail("slurm_load_node error: ", describe_cluster(session.client, ClusterPart::PricedNodes)));
    const auto partitions = partitions_by_node(cluster);
    const auto is_hidden = [&](const std::string& name) {
        return !session.hidden && std::ranges::count(cluster.hidden_partitions, name) > 0;
    };
    std::vector<std::string> in_sight;
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t place = 0; place < partitions.size(); ++place) {
        if (!partitions[place].empty() && std::ranges::all_of(partitions[place], is_hidden)) continue;
        in_sight.push_back(cluster.nodes[place].node.name);
        places.emplace(cluster.nodes[place].node.name, place);
    }
    const auto names = list ? expand_hostlist(*list) : in_sight;
    if (!names) return fail(fmt::format("unable to parse node list {}", *list), names.error().message);
    if (names->empty()) return none_in_system(session, "nodes");

    Result<> result;
    for (const std::string& name : *names) {
        if (const auto found = places.find(name); found != places.end()) {
            print(node_sheet(cluster, cluster.nodes[found->second], partitions[found->second], session.style));
        } else {
            result = not_found(session, "Node " + name, result ? suggest(name, in_sight) : result.error().hint);
        }
    }
    return result;
}

Result<> show_partitions(Session& session, Name name) {
    const auto cluster =
        BERTH_TRY(or_fail("slurm_load_partitions error: ", describe_cluster(session.client, ClusterPart::PricedNodes)));
    std::vector<std::string> others;
    bool has_shown = false;
    for (const Partition& partition : cluster.partitions) {
        if (!session.hidden && cluster.hides(partition)) continue;
        if (name && *name != partition.name) {
            others.push_back(partition.name);
            continue;
        }
        print(partition_sheet(cluster, partition, session.style));
        has_shown = true;
    }
    if (has_shown) return {};
    if (!name) return none_in_system(session, "partitions");
    const bool is_hidden = std::ranges::count(cluster.hidden_partitions, *name) > 0;
    return not_found(session, fmt::format("Partition {}", *name),
                     is_hidden ? "it is hidden, or closed to your groups; --all shows it" : suggest(*name, others));
}

Result<> show_licences(Session& session, Name name) {
    const auto cluster =
        BERTH_TRY(or_fail("slurm_load_licenses error: ", describe_cluster(session.client, ClusterPart::Licences)));
    if (cluster.licences.empty()) print("No licenses configured in Slurm.\n");
    for (const LicenceUse& licence : cluster.licences) {
        if (!name || *name == licence.name) print(licence_sheet(licence, session.style));
    }
    return {};
}

/// Slurm prints every setting whichever is asked for.
Result<> show_config(Session& session, Name /*key*/) {
    const auto cluster =
        BERTH_TRY(or_fail("slurm_load_ctl_conf error: ", describe_cluster(session.client, ClusterPart::Settings)));
    print(fmt::format("Configuration data as of {}\n", session.style.notation.text(session.style.notation.now)));
    for (const auto& [key, value] : cluster.settings) print(fmt::format("{:<23} = {}\n", key, printable(value)));
    print("\n");
    return report_ping(session, {});
}

Result<> show_reservations(Session& session, Name name) {
    const auto cluster = BERTH_TRY(
        or_fail("slurm_load_reservations error: ", describe_cluster(session.client, ClusterPart::Reservations)));
    std::vector<std::string> others;
    for (const ReservationStatus& status : cluster.reservations) {
        if (!name || *name == status.reservation.name)
            print(reservation_sheet(status, session.style));
        else
            others.push_back(status.reservation.name);
    }
    if (others.size() < cluster.reservations.size()) return {};
    if (!name) return none_in_system(session, "reservations");
    return not_found(session, fmt::format("Reservation {}", *name), suggest(*name, others));
}

/// A node stands for the switches above it. Slurm does not fail for one that it lacks.
Result<> show_topology(Session& session, Name name) {
    const auto cluster =
        BERTH_TRY(or_fail("slurm_load_topo error: ", describe_cluster(session.client, ClusterPart::Switches)));
    const auto is_named = [&](NodeIndex node) { return cluster[node].node.name == name; };
    bool has_shown = false;
    for (const Switch& each : cluster.switches) {
        if (name && *name != each.name && std::ranges::none_of(each.nodes, is_named)) continue;
        print(switch_sheet(cluster, each));
        has_shown = true;
    }
    if (cluster.switches.empty()) {
        console.error("No topology information available");
        console.advise("TopologyPlugin=topology/tree reads it from topology.conf");
    } else if (!has_shown) {
        console.error(fmt::format("Topology information contains no switch or node named {}", name.value_or("")));
    }
    return {};
}

Result<> show_host_names(Session& /*session*/, Name list) {
    for (const char* const variable : {"SLURM_JOB_NODELIST", "SLURM_NODELIST"}) {
        if (const char* const value = std::getenv(variable); value != nullptr && !list) list = value;
    }
    if (!list) {
        console.error("host list is empty");
        console.advise("outside a job, give a host list");
        return {};
    }
    const auto names = expand_hostlist(*list);
    if (!names) return fail(fmt::format("Invalid hostlist: {}", *list), names.error().message);
    for (const std::string& name : *names) print(name + "\n");
    return {};
}

template <bool sorts>
Result<> show_host_list(Session& /*session*/, Name list) {
    if (!list) return fail("invalid encode argument", "give host names, or the path of a file of them");
    auto names = read_host_names(*list);
    if (!names) {
        return fail(fmt::format("{} {}", list->contains('/') ? "Can not open" : "Invalid hostlist:", *list),
                    names.error().message);
    }
    if (sorts) std::ranges::sort(*names, host_less);
    print(fold_hostlist(*names) + "\n");
    return {};
}

struct Entity {
    std::string_view keyword;
    std::size_t least;
    Result<> (*show)(Session&, Name);  // Without one, it is refused.
    std::string_view hint;
};

constexpr std::string_view no_burst_buffers = "there are no burst buffers";

constexpr auto entities = std::to_array<Entity>({
    {"aliases", 1, nullptr, "`sinfo -N -o '%N %n'` gives each node's host"},
    {"assoc_mgr", 2, nullptr, "`sacctmgr show assoc` lists the associations, and `sshare -l` their use"},
    {"bbstat", 2, nullptr, no_burst_buffers},
    {"burstbuffer", 2, nullptr, no_burst_buffers},
    {"config", 1, show_config},
    {"daemons", 1, nullptr, "`berth status` says which daemons answer"},
    {"dwstat", 2, nullptr, no_burst_buffers},
    {"federation", 2, nullptr, "Berth runs one cluster"},
    {"frontend", 1, nullptr, "there are no front-end nodes"},
    {"hostnames", 5, show_host_names},
    {"hostlist", 5, show_host_list<false>},
    {"hostlistsorted", 9, show_host_list<true>},
    {"jobs", 1, show_jobs},
    {"jobid", 1, show_jobs},
    {"licenses", 2, show_licences},
    {"nodes", 1, show_nodes},
    {"nodename", 1, show_nodes},
    {"partitions", 1, show_partitions},
    {"partitionname", 1, show_partitions},
    {"reservations", 1, show_reservations},
    {"reservationname", 1, show_reservations},
    {"slurmd", 2, nullptr, "`berth status` says which daemons answer"},
    {"steps", 2, show_steps},
    {"topology", 1, show_topology},
});

}  // namespace

Result<> show(Session& session, Words words) {
    auto [kind, name] = Assignment{words[0]};
    if (words.size() > (name ? 1U : 2U)) return fail("too many arguments for keyword:show");
    if (words.size() == 2) name = words[1];
    const Entity* const entity = find_keyword(entities, kind);
    if (entity == nullptr) {
        return fail(fmt::format("invalid entity:{} for keyword:show ", kind),
                    "show job, step, node, partition, reservation, licenses, topology, config, hostnames or hostlist");
    }
    if (entity->show == nullptr)
        return fail(fmt::format("scontrol: error: show {} is not supported", entity->keyword),
                    std::string{entity->hint});
    return entity->show(session, name);
}

}  // namespace berth::cli::scontrol
