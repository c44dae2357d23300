#include "core/headcount.h"

#include <algorithm>

#include "base/containers.h"
#include "base/text.h"
#include "core/diagnosis.h"

namespace berth {
namespace {

void count_waiting(Layout& layout, std::string_view partitions, std::int64_t tasks) {
    for (const std::string_view name : split(partitions, ',')) {
        if (const auto partition = layout.site.find_partition(name))
            layout.queues[std::to_underlying(*partition)].waiting += tasks;
    }
}

void count_in_layout(Layout& layout, const Terms& terms, std::int64_t tasks) {
    count_waiting(layout, terms.partitions, tasks);
    if (!layout.payers.has_limits()) return;
    std::set<Holdings*> all;
    for (const std::string_view name : split(terms.partitions, ',')) {
        const auto partition = layout.site.find_partition(name);
        if (!partition) continue;
        const Payer& payer = layout.payers.of(terms.user, terms.account, terms.qos, *partition);
        all.insert(payer.holdings.begin(), payer.holdings.end());
    }
    for (Holdings* const holdings : all) holdings->submitted += tasks;
}

}  // namespace

void count_running(Layout& layout, const Job& job, int sign) {
    count_waiting(layout, job.request().partitions, -sign);
    if (const auto partition = layout.site.find_partition(job.run->partition))
        layout.queues[std::to_underlying(*partition)].running += sign;
}

void count_submitted(Layout& layout, const JobSpec& spec, std::int64_t tasks) {
    const auto entry = enter(layout.census, spec, tasks);
    count_in_layout(layout, entry->first, tasks);
    if (entry->second == 0) layout.census.erase(entry);
}

void count_all_submitted(Layout& layout) {
    for (const auto& [terms, tasks] : layout.census) count_in_layout(layout, terms, tasks);
}

std::vector<JobId> jobs_on_terms(const State& state, const std::function<bool(const Terms&)>& is_wanted) {
    std::set<Uid> owners;
    for (const auto& [terms, tasks] : state.census) {
        if (is_wanted(terms)) owners.insert(terms.uid);
    }
    std::vector<JobId> ids;
    // Not the planner's, which may lack some until the chores are done.
    for (const auto& [name, host] : state.hosts) std::ranges::copy(host.jobs, std::back_inserter(ids));
    for (const Uid owner : owners) std::ranges::copy(state.jobs.owners().at(owner).jobs, std::back_inserter(ids));
    sort_and_unique(ids);
    return ids;
}

Verdict<> check_room_to_submit(Layout& layout, const JobSpec& spec, std::int64_t tasks) {
    if (!layout.payers.has_limits()) return {};
    for (const Route& route : routes_of(layout, spec)) {
        if (const auto breach = breach_of_count(route.payer, Measure::Submitted, tasks))
            return std::unexpected{diagnose(layout, spec, route.partition, *breach)};
    }
    return {};
}

void begin_accrual(State& state, Job& job) {
    Layout& layout = *state.layout;
    const auto partition = layout.payers.has_limits() ? first_partition(layout.site, job.request()) : std::nullopt;
    const Payer& payer = partition ? layout.payer(*job.spec, *partition) : layout.no_terms;
    if (const auto breach = breach_of_count(payer, Measure::Accruing, 1)) {
        layout.accruals[job.id] = {&payer, breach->rule};
        breach->rule->holdings->not_accruing.insert(job.id);
        return job.accruing.reset();
    }
    job.accruing = std::min(job.accruing.value_or(state.now), state.now);
    if (std::ranges::none_of(payer.holdings, &Holdings::limits_accrual)) return;
    layout.accruals[job.id] = {&payer};
    for (Holdings* const holdings : payer.holdings) ++holdings->accruing;
}

void end_accrual(State& state, JobId job) {
    const auto accrual = state.layout->accruals.extract(job);
    if (!accrual) return;
    const auto call_next = [&](const Holdings& holdings) {
        if (!holdings.not_accruing.empty()) state.to_review.push_back(*holdings.not_accruing.begin());
    };
    if (const Rule* const rule = accrual.mapped().waits_on) {
        rule->holdings->not_accruing.erase(job);
        // It may have been called, and turn out not to take the room.
        if (rule->holdings->accruing < rule->limit.value) call_next(*rule->holdings);
        return;
    }
    for (Holdings* const holdings : accrual.mapped().payer->holdings) {
        --holdings->accruing;
        call_next(*holdings);
    }
}

}  // namespace berth
