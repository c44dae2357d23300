#include "sched/payer.h"

#include <algorithm>

namespace berth {
namespace {

double seconds_of(Time time) { return static_cast<double>(time.time_since_epoch().count()); }

}  // namespace

void Holdings::count(const Quantities& held, const Placement& placement, Time end, int sign) {
    add(running, held, sign);
    add(running_until, held, sign * seconds_of(end));
    for (const Grant& grant : placement) {
        jobs_on[grant.node] += sign;
        if (jobs_on[grant.node] == 0) jobs_on.erase(grant.node);
    }
    // The products can be too large to be exact.
    if (amount_of(running, tres_jobs) == 0) running_until.clear();
}

double Holdings::measure(Measure measure, std::string_view tres, Time now) const {
    switch (measure) {
        case Measure::Running: return tres == "node" ? static_cast<double>(jobs_on.size()) : amount_of(running, tres);
        case Measure::RunningMinutes:
            return std::max(0.0, amount_of(running_until, tres) - amount_of(running, tres) * seconds_of(now)) / 60;
        case Measure::UsedMinutes:
            if (last_reading.first != now) last_reading = {now, read_use(now)};
            return amount_of(last_reading.second, tres) / 60;
        case Measure::Submitted: return static_cast<double>(submitted);
        case Measure::Accruing: return static_cast<double>(accruing);
        default: return 0;
    }
}

bool Payer::has(QosFlag flag) const {
    return (qos != nullptr && qos->has(flag)) || (partition_qos != nullptr && partition_qos->has(flag));
}

bool Payer::may_preempt(const Payer& other) const {
    if (preempts_by == PreemptBy::Nothing || other.preempt_mode == PreemptMode::Off) return false;
    if (preempts_by == PreemptBy::Partition) return tier > other.tier;
    return std::ranges::count(qos->preempts, other.qos->name) > 0;
}

bool Payer::counts_towards(const Holdings* some) const { return std::ranges::count(holdings, some) > 0; }

std::optional<std::int64_t> Payer::cap(std::initializer_list<LimitKind> kinds, std::string_view tres) const {
    std::optional<std::int64_t> lowest;
    for (const auto& [limit, owner, counted] : rules) {
        if (limit.tres == tres && std::ranges::count(kinds, limit.kind) > 0)
            lowest = std::min(lowest.value_or(limit.value), limit.value);
    }
    return lowest;
}

}  // namespace berth
