#include "api/usage_sum.h"

#include <algorithm>

namespace berth {

HistoryQuery UsageSum::query() const {
    return {.filter = JobFilter{proto::JobFilter{}},
            .since = period_.from,
            .until = period_.until,
            .with_earlier_attempts = true};
}

double UsageSum::seconds_within(Time from, Time until) const {
    return static_cast<double>(std::max(0s, std::min(until, period_.until) - std::max(from, period_.from)).count());
}

void UsageSum::add(const Job& job) {
    const Time end = has_ended(job.state) ? job.ending->time : period_.until;
    if (job.eligible) {
        const double seconds = seconds_within(*job.eligible, job.run ? job.run->started : end);
        berth::add(waited_, quantities_of(job.spec->demand.least), seconds * task_count(job));
    }
    const double seconds = job.run ? seconds_within(job.run->started, end) : 0;
    if (seconds == 0) return;
    const Quantities held = quantities_of(job.run->held);
    berth::add(allocated_, held, seconds);
    if (sight_.sees(job)) berth::add(by_account_and_user_[{job.request().account, job.owner().user}], held, seconds);
}

UsageReport UsageSum::report(std::span<const Capacity> capacities) const {
    UsageReport report{.allocated = allocated_, .waited = waited_};
    for (const auto& [key, used] : by_account_and_user_) report.rows.emplace_back(key.first, key.second, used);
    for (auto each = capacities.begin(); each != capacities.end(); ++each) {
        const double seconds = seconds_within(each->since, each + 1 == capacities.end() ? Time::max() : each[1].since);
        if (seconds == 0) continue;
        berth::add(report.reported, each->all, seconds);
        berth::add(report.down, each->down, seconds);
        berth::add(report.planned_down, each->planned_down, seconds);
    }
    return report;
}

}  // namespace berth
