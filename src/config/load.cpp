#include "config/load.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include <fmt/core.h>

#include "base/path.h"
#include "base/text.h"
#include "config/berth_conf.h"
#include "config/cgroups.h"
#include "config/cluster_keys.h"
#include "config/devices.h"
#include "config/nodes.h"
#include "config/partitions.h"
#include "config/settings.h"
#include "config/topology.h"

namespace berth {
namespace {

using namespace config;

/// slurm.conf's lines, by the key that opens them. A line may name what a later one defines.
struct Sections {
    std::vector<Pair> controllers;
    std::vector<Pair> cluster;
    std::vector<Line> nodes;
    std::vector<Line> node_sets;
    std::vector<Line> down_nodes;
    std::vector<Line> partitions;
};

Sections sort_lines(std::vector<Line> lines, Report& report) {
    Sections sections;
    bool has_controller = false;
    for (Line& line : lines) {
        const std::string head = to_lower(line[0].key);
        if (head == "nodename") {
            sections.nodes.push_back(std::move(line));
        } else if (head == "nodeset") {
            sections.node_sets.push_back(std::move(line));
        } else if (head == "downnodes") {
            sections.down_nodes.push_back(std::move(line));
        } else if (head == "partitionname") {
            sections.partitions.push_back(std::move(line));
        } else if (head == "frontendname") {
            report.add({"",
                        "FrontendName",
                        {Support::Guard, "there are no front-end nodes, and no rules on who may use one"},
                        line[0].place});
        } else {
            for (Pair& pair : line) {
                const bool is_controller = !find_word("SlurmctldHost|ControlMachine", pair.key).empty();
                const bool is_standby = is_controller ? std::exchange(has_controller, true)
                                                      : !find_word("BackupController|BackupAddr", pair.key).empty();
                if (is_controller || is_standby) sections.controllers.push_back(pair);
                if (!is_standby) sections.cluster.push_back(std::move(pair));
            }
        }
    }
    return sections;
}

Result<std::vector<ControllerHost>> read_controllers(std::span<const Pair> pairs, const Site& site) {
    std::vector<ControllerHost> hosts;
    std::optional<std::string> backup_address;
    for (const Pair& pair : pairs) {
        ControllerHost host = BERTH_TRY(at(pair, parse_controller_host(pair.value)));
        if (equals_ignoring_case(pair.key, "BackupAddr"))
            backup_address = host.address;
        else
            hosts.insert(equals_ignoring_case(pair.key, "ControlMachine") ? hosts.begin() : hosts.end(),
                         std::move(host));
    }
    if (!hosts.empty()) hosts.front().address = site.controller_address;
    if (hosts.size() > 1 && backup_address) hosts[1].address = *backup_address;
    return hosts;
}

/// Once berth.conf has said what the store is.
void judge_standbys(std::span<const Pair> pairs, CheckedSite& checked) {
    Headquarters& headquarters = checked.headquarters;
    Judgement judgement;
    if (headquarters.store_url.empty() && headquarters.controllers.size() > 1) {
        judgement = {Support::Unsupported,
                     "only the first controller counts, unless Store in berth.conf is PostgreSQL"};
        headquarters.controllers.resize(1);
    }
    for (bool is_first = true; const Pair& pair : pairs) {
        const Text key = find_word("SlurmctldHost|BackupController|BackupAddr", pair.key);
        if (!key.empty() && (key != "SlurmctldHost" || !std::exchange(is_first, false)))
            checked.report.add({"", key, judgement, pair.place});
    }
}

/// A file that is missing has no lines. One that is there must be readable.
Result<std::vector<Line>> read_optional(const std::string& path) {
    if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return {};
    return read_lines(path);
}

Result<> read_network(const std::string& path, Site& site, Report& report) {
    const std::vector<Line> lines = BERTH_TRY(read_optional(path));
    if (lines.empty()) {
        report.remarks.push_back(fmt::format("{}: there is no topology.conf, so all nodes count as on one switch",
                                             report.place_of("TopologyPlugin")));
    }
    return read_topology(lines, site, report);
}

void remark_on_weights(const Site& site, Report& report) {
    const std::vector<std::string> tracked = site.tracked_tres();
    std::set<std::string> named;
    const auto check = [&](const Quantities& weights, Text key) {
        for (const Quantity& weight : weights) {
            if (std::ranges::count(tracked, weight.name) > 0 || !named.insert(weight.name).second) continue;
            report.remarks.push_back(
                fmt::format("{}: {}: {} counts for nothing, because AccountingStorageTRES lacks it",
                            report.place_of(key), key, weight.name));
        }
    };
    check(site.priority.tres_weights, "PriorityWeightTRES");
    for (const Partition& partition : site.partitions) check(partition.billing_weights, "TRESBillingWeights");
}

Result<CheckedSite> read_slurm_conf(const Sections& sections, Report report, std::span<const Line> cgroup_lines,
                                    std::string_view path) {
    ClusterDraft cluster = BERTH_TRY(read_cluster(sections.cluster, report));
    Site& site = cluster.site;
    NodeNames names = BERTH_TRY(read_nodes(sections.nodes, site, report));
    for (const Line& line : sections.node_sets) BERTH_TRY(names.define_set(line, report));
    for (const Line& line : sections.down_nodes) BERTH_TRY(read_down_nodes(line, names, site, report));
    site.partitions = BERTH_TRY(read_partitions(sections.partitions, cluster.first_partition, names, report));
    site.rules.containment = BERTH_TRY(read_containment(cgroup_lines, cluster.heeds_cgroup_conf, report));
    if (cluster.has_topology && !path.empty()) BERTH_TRY(read_network(folder_of(path) + "topology.conf", site, report));
    remark_on_weights(site, report);
    Headquarters headquarters{BERTH_TRY(read_controllers(sections.controllers, site))};
    return CheckedSite{std::move(site), std::move(report), std::move(headquarters)};
}

Result<RunnableSite> make_runnable(CheckedSite checked) {
    BERTH_TRY(check_guards(checked.report));
    RunnableSite runnable{std::move(checked.site), std::move(checked.report.remarks), std::move(checked.headquarters)};
    for (const Finding& finding : checked.report.findings) {
        if (finding.judgement.support < Support::Unsupported) continue;
        runnable.warnings.push_back(
            fmt::format("{}: {} is unsupported: {}", finding.place, finding.title(), finding.judgement.why));
    }
    return runnable;
}

}  // namespace

Result<CheckedSite> check_site(const std::string& slurm_conf_path) {
    std::vector<Line> lines = BERTH_TRY(read_lines(slurm_conf_path));
    if (lines.empty()) return fail(fmt::format("{}: the file sets nothing", slurm_conf_path));
    const std::string folder = folder_of(slurm_conf_path);
    const std::vector<Line> cgroup_lines = BERTH_TRY(read_optional(folder + "cgroup.conf"));
    Report report;
    const Sections sections = sort_lines(std::move(lines), report);
    CheckedSite checked = BERTH_TRY(read_slurm_conf(sections, std::move(report), cgroup_lines, slurm_conf_path));

    lines = BERTH_TRY(read_optional(folder + "gres.conf"));
    BERTH_TRY(read_devices(lines, checked.site, checked.report));
    checked = BERTH_TRY(read_berth_conf(BERTH_TRY(read_optional(folder + "berth.conf")), folder, std::move(checked)));
    judge_standbys(sections.controllers, checked);
    checked.site.settings = list_settings(checked.site, sections.cluster, slurm_conf_path);
    return checked;
}

Result<> check_guards(const Report& report) {
    std::vector<std::string> lines;
    std::vector<std::string> keys;
    for (const Finding& finding : report.findings) {
        if (!finding.stops_start()) continue;
        lines.push_back(fmt::format("{}: {} guards access or a limit, and is unsupported: {}", finding.place,
                                    finding.title(), finding.judgement.why));
        keys.emplace_back(finding.key);
    }
    if (keys.empty()) return {};
    return fail(join(lines, "\n"),
                fmt::format("to run all the same, put \"Waive={}\" in berth.conf, beside slurm.conf", join(keys, ",")));
}

Result<RunnableSite> load_site(const std::string& slurm_conf_path) {
    return make_runnable(BERTH_TRY(check_site(slurm_conf_path)));
}

Result<RunnableSite> parse_site(std::string_view slurm_conf) {
    Report report;
    const Sections sections = sort_lines(BERTH_TRY(parse_lines(slurm_conf, "slurm.conf")), report);
    CheckedSite checked = BERTH_TRY(read_slurm_conf(sections, std::move(report), {}, ""));
    judge_standbys(sections.controllers, checked);
    checked.site.settings = list_settings(checked.site, sections.cluster, "");
    return make_runnable(std::move(checked));
}

}  // namespace berth
