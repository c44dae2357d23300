#include "sched/payers.h"

#include <algorithm>

#include <fmt/core.h>

namespace berth {
namespace {

bool is_set_by_qos(const Payer& payer, const Limit& limit) {
    return std::ranges::any_of(payer.rules, [&](const Rule& rule) {
        return rule.owner == LimitOwner::Qos && rule.limit.kind == limit.kind && rule.limit.tres == limit.tres;
    });
}

Limit scaled(Limit limit, const Qos* qos) {
    using enum LimitKind;
    const bool is_a_count = limit.kind == GrpTres || limit.kind == MaxTres || limit.kind == MaxTresPerNode;
    if (is_a_count && qos != nullptr && qos->limit_factor)
        limit.value = static_cast<std::int64_t>(std::min(1e18, static_cast<double>(limit.value) * *qos->limit_factor));
    return limit;
}

}  // namespace

Payers::Payers(const Site& site, const Directory& directory, const UsageBook& usage)
    : site_{site}, directory_{directory}, usage_{usage} {
    const auto note = [&](const Limits& limits) {
        const auto is_budget = [](const Limit& limit) { return info_of(limit.kind).measure == Measure::UsedMinutes; };
        if (!site.enforces.limits || limits.empty()) return;
        has_limits_ = true;
        has_budgets_ = has_budgets_ || std::ranges::any_of(limits, is_budget);
    };
    for (const auto& [key, association] : directory.associations) {
        note(association.limits);
        if (!site.priority.raw_association_factor && association.priority > highest_association_priority_)
            highest_association_priority_ = *association.priority;
    }
    for (const auto& [name, qos] : directory.qos) {
        note(qos.limits);
        if (!site.priority.raw_qos_factor)
            highest_qos_priority_ = std::max<double>(highest_qos_priority_, qos.priority);
    }
}

const Payer& Payers::of(const std::string& user, const std::string& account, const std::string& qos,
                        PartitionIndex partition) {
    const auto asked = std::tie(user, account, qos, partition);
    if (last_found_ != nullptr && asked == last_asked_) return *last_found_;
    // An account that does not exist counts as none, so that no user can make payers without end.
    Key key{directory_.charged(account, user, site_[partition].name), directory_.find_qos(qos), partition, user,
            directory_.accounts.contains(account) ? account : ""};
    auto place = payers_.find(key);
    if (place == payers_.end()) place = payers_.emplace(key, make(key)).first;
    last_asked_ = asked;
    return *(last_found_ = &place->second);
}

void Payers::take_shares(const ShareTree& shares) {
    shares_ = &shares;
    last_found_ = nullptr;  // The directory may have gained associations.
    for (auto& [key, payer] : payers_) {
        if (payer.association != nullptr) payer.fair_share = shares.factor_of(payer.association->id);
    }
}

Payer Payers::make(const Key& key) {
    const Partition& partition = site_[std::get<PartitionIndex>(key)];
    Payer payer{std::get<const Association*>(key), std::get<const Qos*>(key), directory_.find_qos(partition.qos)};
    if (payer.partition_qos == payer.qos) payer.partition_qos = nullptr;
    payer.is_safe = site_.enforces.safe;
    set_preemption(payer, partition);
    if (payer.qos != nullptr) payer.qos_factor = payer.qos->priority / highest_qos_priority_;

    std::array by_precedence{payer.partition_qos, payer.qos};
    if (payer.qos != nullptr && payer.qos->has(QosFlag::OverPartQos)) std::ranges::reverse(by_precedence);
    for (const Qos* const qos : by_precedence) {
        if (qos != nullptr && site_.enforces.limits) add_qos_rules(payer, *qos, key);
    }
    if (payer.association == nullptr) return payer;

    Association whole = directory_.effective(*payer.association);
    if (site_.enforces.limits) add_association_rules(payer, whole);
    payer.default_qos = whole.default_qos.empty() && whole.qos.size() == 1 ? whole.qos.front() : whole.default_qos;
    payer.allowed_qos = std::move(whole.qos);
    payer.association_factor = whole.priority.value_or(0) / highest_association_priority_;
    if (shares_ != nullptr) payer.fair_share = shares_->factor_of(whole.id);
    return payer;
}

void Payers::add_qos_rules(Payer& payer, const Qos& qos, const Key& key) {
    for (const Limit& limit : qos.limits) {
        const Scope scope = info_of(limit.kind).scope;
        std::string owner = "QOS " + qos.name;
        if (scope == Scope::User) owner = fmt::format("user {} under {}", std::get<3>(key), owner);
        if (scope == Scope::Account) owner = fmt::format("account {} under {}", std::get<4>(key), owner);
        Holdings& holdings = holdings_of(payer, owner, limit);
        holdings.read_use = [this, id = qos.id](Time now) { return usage_.read({LimitOwner::Qos, id}, now); };
        if (!is_set_by_qos(payer, limit)) payer.rules.emplace_back(limit, LimitOwner::Qos, &holdings);
    }
}

void Payers::add_association_rules(Payer& payer, const Association& whole) {
    for (const Association* each = payer.association; each != nullptr; each = directory_.parent_of(*each)) {
        const bool is_own = each == payer.association;
        for (const Limit& limit : is_own ? whole.limits : each->limits) {
            if (!is_own && info_of(limit.kind).is_inherited()) continue;
            Holdings& holdings = holdings_of(payer, describe(key_of(*each)), limit);
            holdings.read_use = [this, each](Time now) { return usage_.used_by(*each, directory_, now); };
            if (!is_set_by_qos(payer, limit))
                payer.rules.emplace_back(scaled(limit, payer.qos), LimitOwner::Association, &holdings);
        }
    }
}

void Payers::set_preemption(Payer& payer, const Partition& partition) const {
    const PreemptPolicy& policy = site_.preemption;
    payer.tier = partition.priority_tier;
    payer.exempt_time = policy.exempt_time;
    for (const Qos* const qos : {payer.qos, payer.partition_qos}) {
        if (qos != nullptr && qos->preempt_exempt_time) payer.exempt_time = *qos->preempt_exempt_time;
    }
    if (policy.by == PreemptBy::Partition) {
        payer.grace_time = partition.grace_time;
        for (const Partition& other : site_.partitions) {
            if (other.priority_tier > payer.tier) payer.preempt_mode = partition.preempt_mode;
            if (other.priority_tier < payer.tier && other.preempt_mode != PreemptMode::Off)
                payer.preempts_by = policy.by;
        }
    } else if (policy.by == PreemptBy::Qos && payer.qos != nullptr) {
        payer.grace_time = payer.qos->grace_time;
        if (!payer.qos->preempts.empty()) payer.preempts_by = policy.by;
        for (const auto& [name, other] : directory_.qos) {
            if (std::ranges::count(other.preempts, payer.qos->name) > 0)
                payer.preempt_mode = payer.qos->preempt_mode.value_or(policy.mode);
        }
    }
}

Holdings& Payers::holdings_of(Payer& payer, const std::string& owner, const Limit& limit) {
    Holdings& holdings = holdings_.try_emplace(owner, owner).first->second;
    if (!payer.counts_towards(&holdings)) payer.holdings.push_back(&holdings);
    if (info_of(limit.kind).measure == Measure::Accruing) holdings.limits_accrual = true;
    return holdings;
}

}  // namespace berth
