/// `sacctmgr load`.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/sacctmgr/plan.h"
#include "config/account_file.h"

namespace berth::cli::sacctmgr {
namespace {

/// As in Slurm, the QOS stay.
Directory cleaned(const Directory& directory) {
    Directory fresh = Directory::foundation();
    fresh.qos = directory.qos;
    if (!fresh.qos.contains("normal")) fresh.associations[{"root"}].qos.clear();
    return fresh;
}

template <class Map>
std::string summary(std::string_view kind, const Map& before, const Map& after) {
    std::size_t added = 0;
    std::size_t changed = 0;
    for (const auto& [key, record] : after) {
        const auto old = before.find(key);
        added += old == before.end() ? 1 : 0;
        changed += old != before.end() && old->second != record ? 1 : 0;
    }
    return fmt::format(" {:<13} {} added, {} changed, {} deleted\n", kind, added, changed,
                       before.size() + added - after.size());
}

}  // namespace

Result<Plan> plan_load(const LoadRequest& request, const Ledger& ledger) {
    if (!request.cluster.empty()) BERTH_TRY(check_cluster(request.cluster, ledger));
    Plan plan{request.clean ? cleaned(ledger) : Directory{ledger}};
    const std::string cluster = request.cluster.empty() ? ledger.cluster : "";
    auto warnings = config::load_dump({request.text, request.file, cluster, ledger.tres}, plan.after);
    if (!warnings) return fail("sacctmgr: error: " + warnings.error().message, warnings.error().hint);
    plan.warnings = std::move(*warnings);

    std::set<std::string> unknown;
    for (auto& [key, association] : plan.after.associations) {
        // One that outlasts `clean` keeps its use and its jobs.
        if (const Association* const old = ledger.find(key)) association.id = old->id;
        if (!key.partition.empty() && std::ranges::count(ledger.partitions, key.partition) == 0)
            unknown.insert(key.partition);
    }
    for (const std::string& partition : unknown)
        plan.warnings.push_back(fmt::format("there is no partition {}, so its associations serve no job", partition));
    plan.report = fmt::format("For cluster {}\n", ledger.cluster) +
                  summary("Accounts:", ledger.accounts, plan.after.accounts) +
                  summary("Users:", ledger.users, plan.after.users) +
                  summary("Associations:", ledger.associations, plan.after.associations) +
                  summary("QOS:", ledger.qos, plan.after.qos);
    return plan;
}

}  // namespace berth::cli::sacctmgr
