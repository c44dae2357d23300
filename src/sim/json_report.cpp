#include "sim/json_report.h"

#include <nlohmann/json.hpp>

namespace berth::sim {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const Service& service) {
    return {{"jobs", service.jobs},
            {"mean_wait", service.mean_wait.count()},
            {"median_wait", service.median_wait.count()},
            {"p99_wait", service.p99_wait.count()},
            {"max_wait", service.max_wait.count()},
            {"bounded_slowdown", service.bounded_slowdown},
            {"processor_seconds", service.processor_seconds}};
}

Json describe_accounts(const Trace& trace, const Metrics& metrics) {
    Json accounts = Json::array();
    for (std::size_t place = 0; place < trace.accounts.size(); ++place) {
        const Service& service = metrics.accounts[place];
        if (service.jobs == 0) continue;
        Json& account =
            accounts.emplace_back(Json{{"account", trace.accounts[place]}, {"share", metrics.share_of(service)}});
        account.update(describe(service));
    }
    return accounts;
}

Json describe(const Dropped& dropped) {
    Json reasons = Json::array();
    for (const auto& [reason, tally] : dropped.by_reason()) {
        reasons.push_back(
            {{"reason", reason}, {"jobs", tally.jobs}, {"first_job", tally.first_job}, {"detail", tally.detail}});
    }
    return reasons;
}

Json describe(const Miss& miss) { return {{"mean_error", miss.mean.count()}, {"median_error", miss.median.count()}}; }

Json describe(const Study& study, const Trial& trial) {
    const Metrics& metrics = trial.metrics;
    Json object{{"trace", study.trace.name},
                {"policy", trial.policy},
                {"config", trial.configuration.empty() ? Json{} : Json(trial.configuration)},
                {"processors", trial.processors}};
    object.update(describe(metrics.all));
    object.update({{"utilization", metrics.utilization},
                   {"makespan", (metrics.span.until - metrics.span.from).count()},
                   {"preemptions", trial.schedule.preemptions},
                   {"dropped", trial.schedule.dropped.total()},
                   {"dropped_reasons", describe(trial.schedule.dropped)},
                   {"accounts", describe_accounts(study.trace, metrics)},
                   {"notes", study.notes}});
    if (const auto& foresight = metrics.foresight) {
        object["forecasts"] = {{"jobs", foresight->jobs},
                               {"planned", describe(foresight->planned)},
                               {"likely", describe(foresight->likely)}};
    }
    return object;
}

}  // namespace

std::string json_report(const Study& study) {
    Json trials = Json::array();
    for (const Trial& trial : study.trials) trials.push_back(describe(study, trial));
    // In ASCII, so that no name can drive a terminal. A trace's names need not be UTF-8.
    return (trials.size() == 1 ? trials.front() : trials).dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace berth::sim
