#include "sched/breach.h"

#include <algorithm>

namespace berth {
namespace {

double minutes_of(Duration length) { return static_cast<double>(length.count()) / 60; }

Measure measure_of(const Rule& rule) { return info_of(rule.limit.kind).measure; }

/// Only CPUs and memory are known for each node. Of the rest, each is taken to have as much as the others.
double most_on_a_node(const Ask& ask, std::string_view tres) {
    double most = amount_of(ask.held, tres) / std::max(1.0, amount_of(ask.held, "node"));
    if (ask.placement == nullptr) return most;
    for (const Grant& grant : *ask.placement) {
        if (tres == "cpu") most = std::max(most, static_cast<double>(grant.amounts.cpus));
        if (tres == "mem") most = std::max(most, static_cast<double>(grant.amounts.memory.count()));
    }
    return most;
}

double wanted_of(const Rule& rule, const Ask& ask) {
    const double amount = amount_of(ask.held, rule.limit.tres);
    switch (measure_of(rule)) {
        case Measure::SizeOnNode: return most_on_a_node(ask, rule.limit.tres);
        case Measure::Minutes:
        case Measure::RunningMinutes: return amount * minutes_of(ask.length);
        case Measure::UsedMinutes: {
            const double factor = ask.payer.has(QosFlag::UsageFactorSafe) ? ask.payer.usage_factor() : 1;
            return ask.payer.is_safe ? amount * minutes_of(ask.length) * factor : 0;
        }
        case Measure::Submitted:
        case Measure::Accruing: return 0;
        default: return amount;
    }
}

/// Until it is placed, a job might share the nodes that are counted already.
double new_nodes(const Holdings& holdings, const Ask& ask) {
    if (ask.placement == nullptr)
        return std::max(0.0, amount_of(ask.held, "node") - static_cast<double>(holdings.jobs_on.size()));
    return static_cast<double>(std::ranges::count_if(
        *ask.placement, [&](const Grant& grant) { return !holdings.jobs_on.contains(grant.node); }));
}

template <class Test>
std::optional<Breach> first_breach(const Payer& payer, Test test) {
    for (const Rule& rule : payer.rules) {
        if (const std::optional<Breach> breach = test(rule)) return breach;
    }
    return std::nullopt;
}

std::optional<Breach> if_over(const Rule& rule, double used, double wanted) {
    if (wanted > 0 && used + wanted > static_cast<double>(rule.limit.value)) return Breach{&rule, used, wanted};
    return std::nullopt;
}

std::optional<Breach> if_spent(const Rule& rule, Time now) {
    const double used = rule.holdings->measure(Measure::UsedMinutes, rule.limit.tres, now);
    if (used >= static_cast<double>(rule.limit.value)) return Breach{&rule, used};
    return std::nullopt;
}

}  // namespace

std::optional<Breach> breach_alone(const Ask& ask) {
    return first_breach(ask.payer, [&](const Rule& rule) -> std::optional<Breach> {
        const double wanted = wanted_of(rule, ask);
        if (measure_of(rule) != Measure::LeastSize) return if_over(rule, 0, wanted);
        if (wanted < static_cast<double>(rule.limit.value)) return Breach{&rule, 0, wanted};
        return std::nullopt;
    });
}

std::optional<Breach> breach_now(const Ask& ask, Time now) {
    return first_breach(ask.payer, [&](const Rule& rule) { return breach_of(rule, ask, now); });
}

std::optional<Breach> breach_of(const Rule& rule, const Ask& ask, Time now) {
    const Measure measure = measure_of(rule);
    const std::string& tres = rule.limit.tres;
    if (measure == Measure::LeastSize || amount_of(ask.held, tres) == 0) return std::nullopt;
    if (measure == Measure::UsedMinutes && !ask.payer.is_safe) return if_spent(rule, now);

    double used = rule.holdings->measure(measure, tres, now);
    if (measure == Measure::UsedMinutes) used += rule.holdings->measure(Measure::RunningMinutes, tres, now);
    const bool counts_nodes = measure == Measure::Running && tres == "node";
    return if_over(rule, used, counts_nodes ? new_nodes(*rule.holdings, ask) : wanted_of(rule, ask));
}

bool fits_beside(const Ask& ask, std::span<const Ask> others) {
    return !first_breach(ask.payer, [&](const Rule& rule) -> std::optional<Breach> {
        if (measure_of(rule) != Measure::Running) return std::nullopt;
        double used = rule.holdings->measure(Measure::Running, rule.limit.tres, {});
        for (const Ask& other : others) {
            if (other.payer.counts_towards(rule.holdings)) used += amount_of(other.held, rule.limit.tres);
        }
        return if_over(rule, used, wanted_of(rule, ask));
    });
}

std::optional<Breach> breach_of_count(const Payer& payer, Measure measure, std::int64_t count) {
    return first_breach(payer, [&](const Rule& rule) -> std::optional<Breach> {
        if (measure_of(rule) != measure) return std::nullopt;
        return if_over(rule, rule.holdings->measure(measure, tres_jobs, {}), static_cast<double>(count));
    });
}

std::optional<Breach> spent_budget(const Payer& payer, const Quantities& held, Time now) {
    if (payer.is_safe) return std::nullopt;
    return first_breach(payer, [&](const Rule& rule) {
        const bool applies = measure_of(rule) == Measure::UsedMinutes && amount_of(held, rule.limit.tres) > 0;
        return applies ? if_spent(rule, now) : std::nullopt;
    });
}

}  // namespace berth
