#include "core/own_limits.h"

#include <algorithm>
#include <cmath>

#include "core/privacy.h"
#include "core/routing.h"

namespace berth {
namespace {

/// For someone who is in no account yet, the one that their first job would put them in.
std::vector<const Association*> associations_of(const State& state, const std::string& user) {
    const Directory& directory = state.directory;
    std::vector<const Association*> found;
    if (!directory.users.contains(user)) {
        if (const Association* const first = directory.find({state.site().default_account})) found.push_back(first);
        return found;
    }
    for (const auto& [name, account] : directory.accounts) {
        auto place = directory.associations.lower_bound({name, user});
        for (; place != directory.associations.end() && place->first.account == name && place->first.user == user;
             ++place)
            found.push_back(&place->second);
    }
    return found;
}

/// Partitions differ in their limits only by their QOS, so one of each stands for the rest.
std::vector<PartitionIndex> partitions_under(const State& state, const Caller& caller, const Association& association) {
    std::vector<PartitionIndex> chosen;
    std::set<std::string_view> seen;
    for (std::size_t index = 0; index < state.site().partitions.size(); ++index) {
        const Partition& partition = state.site().partitions[index];
        const bool is_charged = association.user.empty() || state.directory.charged(association.account, caller.user,
                                                                                    partition.name) == &association;
        if (is_charged && may_use(partition, caller) && seen.insert(partition.qos).second)
            chosen.push_back(static_cast<PartitionIndex>(index));
    }
    return chosen;
}

void describe_use(const State& state, const Caller& caller, const Rule& rule, proto::LimitUse& use) {
    const LimitInfo& info = info_of(rule.limit.kind);
    const bool is_of_qos = rule.owner == LimitOwner::Qos;
    use.set_owner(rule.holdings->owner);
    use.set_name(std::string{is_of_qos ? info.qos_name : info.association_name});
    use.set_kind(std::to_underlying(info.kind));
    use.set_tres(rule.limit.tres);
    use.set_limit(rule.limit.value);
    // The totals of a user's own accounts are theirs to see, as in sshare. A whole QOS's are everyone's use.
    const bool is_private = is_of_qos && info.scope == Scope::Group && state.site().privacy.usage && !sees_all(caller);
    if (info.scope == Scope::Job || is_private) return;
    const double used = rule.holdings->measure(info.measure, rule.limit.tres, state.now);
    use.set_used(static_cast<std::int64_t>(std::min(std::ceil(used), 1e18)));
}

}  // namespace

void describe_own_limits(const State& state, const Caller& caller, proto::ClusterView& view) {
    Payers& payers = state.layout->payers;
    if (!payers.has_limits()) return;
    std::set<std::pair<const Holdings*, Limit>> listed;
    const auto list = [&](const Payer& payer) {
        for (const Rule& rule : payer.rules) {
            if (listed.emplace(rule.holdings, rule.limit).second) describe_use(state, caller, rule, *view.add_limits());
        }
    };
    for (const Association* const association : associations_of(state, caller.user)) {
        Association whole = state.directory.effective(*association);
        if (!state.site().enforces.qos) {
            whole.qos.clear();
            for (const auto& [name, qos] : state.directory.qos) whole.qos.push_back(name);
        }
        std::ranges::stable_partition(whole.qos, [&](const std::string& name) { return name == whole.default_qos; });
        const std::vector<PartitionIndex> partitions = partitions_under(state, caller, *association);
        for (const std::string& qos : whole.qos) {
            for (const PartitionIndex partition : partitions)
                list(payers.of(caller.user, whole.account, qos, partition));
        }
    }
}

}  // namespace berth
