#include "sched/usage_book.h"

#include <absl/container/inlined_vector.h>

#include <cmath>

namespace berth {
namespace {

absl::InlinedVector<MeterId, 3> meters_of(const Charge& charge) {
    absl::InlinedVector<MeterId, 3> ids;
    if (charge.association != 0) ids.emplace_back(LimitOwner::Association, charge.association);
    if (charge.qos != 0) ids.emplace_back(LimitOwner::Qos, charge.qos);
    if (charge.partition_qos != 0) ids.emplace_back(LimitOwner::Qos, charge.partition_qos);
    return ids;
}

Quantities rate_of(const Run& run) {
    Quantities rate = quantities_of(run.held);
    add(rate, tres_jobs, 1);
    for (Quantity& each : rate) each.amount *= run.charge.factor;
    return rate;
}

}  // namespace

Decay UsageBook::Rules::of(MeterId id) const {
    return id.first == LimitOwner::Qos && lasting_qos.contains(id.second) ? Decay{.half_life = 0s} : decay;
}

void UsageBook::set_rules(const Decay& decay, const Directory& directory, Time now) {
    Rules rules{decay};
    for (const auto& [name, qos] : directory.qos) {
        if (qos.has(QosFlag::NoDecay)) rules.lasting_qos.insert(qos.id);
    }
    for (auto& [id, meter] : meters_) {
        const Decay before = rules_ ? rules_->of(id) : rules.of(id);
        if (before.half_life != rules.of(id).half_life || before.reset != rules.of(id).reset)
            touch(id).advance(now, before);
    }
    rules_ = std::move(rules);
}

Meter& UsageBook::touch(MeterId id) {
    touched_.insert(id);
    return meters_[id];
}

void UsageBook::start(const Run& run, Time when, Time now) {
    const Quantities rate = rate_of(run);
    for (const MeterId& id : meters_of(run.charge)) touch(id).start(rate, when, now, rules_->of(id));
}

void UsageBook::stop(const Run& run, Time when, Time now) {
    const Quantities rate = rate_of(run);
    for (const MeterId& id : meters_of(run.charge)) {
        if (meters_.contains(id)) touch(id).stop(rate, when, now, rules_->of(id));
    }
}

Quantities UsageBook::read(MeterId id, Time now) const {
    const auto meter = meters_.find(id);
    return meter == meters_.end() ? Quantities{} : meter->second.read(now, rules_->of(id));
}

double UsageBook::billed(std::uint32_t association, Time now) const {
    const auto meter = meters_.find({LimitOwner::Association, association});
    return meter == meters_.end() ? 0 : meter->second.read(tres_billing, now, rules_->decay);
}

Quantities UsageBook::used_by(const Association& association, const Directory& directory, Time now) const {
    if (!association.user.empty()) return read({LimitOwner::Association, association.id}, now);
    Quantities sum;
    for (const auto& [name, account] : directory.accounts) {
        if (!directory.is_within(name, association.account)) continue;
        auto each = directory.associations.lower_bound({name});
        for (; each != directory.associations.end() && each->first.account == name; ++each)
            add(sum, read({LimitOwner::Association, each->second.id}, now));
    }
    return sum;
}

void UsageBook::clear(MeterId id, Time now) {
    if (!meters_.contains(id)) return;
    Meter& meter = touch(id);
    meter.since = now;
    meter.used.clear();
}

void UsageBook::clear_all(Time now) {
    for (const auto& [id, meter] : meters_) clear(id, now);
}

void UsageBook::close(MeterId id, std::optional<MeterId> heir, Time now) {
    if (!meters_.contains(id)) return;
    if (heir) {
        Meter& meter = touch(*heir);
        meter.advance(now, rules_->of(*heir));
        add(meter.used, read(id, now));
    }
    touch(id);
    meters_.erase(id);
}

void UsageBook::collect_touched(std::map<MeterId, std::optional<Meter>>& changes) {
    for (const MeterId& id : std::exchange(touched_, {})) {
        const auto meter = meters_.find(id);
        changes[id] = meter == meters_.end() ? std::nullopt : std::optional{meter->second};
    }
}

Quantities counted_of(const Tres& tres) {
    Quantities counted = quantities_of(tres);
    for (Quantity& each : counted) each.amount = std::floor(each.amount);
    add(counted, tres_jobs, 1);
    return counted;
}

}  // namespace berth
