#include "sim/metrics.h"

#include <algorithm>
#include <numeric>

namespace berth::sim {
namespace {

/// So that the slowdown of very short jobs does not drown the rest.
constexpr Duration slowdown_bound = 10s;

Duration percentile(std::vector<Duration>& waits, std::size_t percent) {
    const auto ranked = waits.begin() + static_cast<std::ptrdiff_t>((waits.size() * percent + 99) / 100 - 1);
    std::ranges::nth_element(waits, ranked);
    return *ranked;
}

Miss miss_of(std::vector<Duration> errors) {
    if (errors.empty()) return {};
    return {std::accumulate(errors.begin(), errors.end(), Seconds{}) / errors.size(), percentile(errors, 50)};
}

Foresight foresight_of(const Schedule& schedule) {
    std::vector<Duration> planned;
    std::vector<Duration> likely;
    for (const Outlook& outlook : *schedule.outlooks) {
        const std::optional<Slot>& slot = schedule.slots[outlook.place];
        if (!slot) continue;
        planned.push_back(std::chrono::abs(outlook.planned - slot->when.from));
        likely.push_back(std::chrono::abs(outlook.likely - slot->when.from));
    }
    return {planned.size(), miss_of(planned), miss_of(likely)};
}

}  // namespace

void ServiceMeter::add(const TraceJob& job, const Slot& slot) {
    const Duration run = slot.when.until - slot.when.from;
    waits_.push_back(slot.when.from - job.submitted);
    slowdowns_ += std::max(1.0, Seconds{waits_.back() + run} / std::max(run, slowdown_bound));
    processor_seconds_ += Seconds{run}.count() * slot.processors;
}

Service ServiceMeter::read() {
    if (waits_.empty()) return {};
    const auto count = static_cast<double>(waits_.size());
    return {.jobs = waits_.size(),
            .mean_wait = std::accumulate(waits_.begin(), waits_.end(), Seconds{}) / count,
            .median_wait = percentile(waits_, 50),
            .p99_wait = percentile(waits_, 99),
            .max_wait = std::ranges::max(waits_),
            .bounded_slowdown = slowdowns_ / count,
            .processor_seconds = processor_seconds_};
}

Metrics measure(const Trace& trace, const Schedule& schedule, std::uint64_t processors) {
    ServiceMeter all;
    std::vector<ServiceMeter> accounts(trace.accounts.size());
    std::optional<Interval> span;
    for (std::size_t place = 0; place < schedule.slots.size(); ++place) {
        const std::optional<Slot>& slot = schedule.slots[place];
        if (!slot) continue;
        const TraceJob& job = trace.jobs[place];
        all.add(job, *slot);
        accounts[std::to_underlying(job.account)].add(job, *slot);
        if (!span) span = {job.submitted, job.submitted};
        span->until = std::max(span->until, slot->when.until);
    }

    Metrics metrics{.all = all.read(), .span = span.value_or(Interval{})};
    for (ServiceMeter& account : accounts) metrics.accounts.push_back(account.read());
    const double offered = Seconds{metrics.span.until - metrics.span.from}.count() * static_cast<double>(processors);
    if (offered > 0) metrics.utilization = metrics.all.processor_seconds / offered;
    if (schedule.outlooks) metrics.foresight = foresight_of(schedule);
    return metrics;
}

}  // namespace berth::sim
