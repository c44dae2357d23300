#include "sim/tables.h"

#include <algorithm>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "sim/figures.h"

namespace berth::sim {
namespace {

template <class Cell>
Cells row_of(const Study& study, std::string name, Cell cell) {
    Cells row{std::move(name)};
    for (const Trial& trial : study.trials) row.push_back(cell(trial));
    return row;
}

Cells heading(const Study& study, std::string name) {
    return row_of(study, std::move(name), [](const Trial& trial) { return trial.label; });
}

/// Policies alone change only when the jobs run, so then one column of shares serves all.
bool are_shares_alike(const Study& study) {
    return std::ranges::all_of(study.trials, [&](const Trial& trial) {
        return std::ranges::equal(trial.metrics.accounts, study.trials.front().metrics.accounts, {},
                                  &Service::processor_seconds, &Service::processor_seconds);
    });
}

void add_foresight(const Study& study, Table& table) {
    const auto add = [&](std::string name, auto cell) {
        table.push_back(row_of(study, std::move(name), [&](const Trial& trial) {
            const std::optional<Foresight>& foresight = trial.metrics.foresight;
            return foresight && foresight->jobs > 0 ? cell(*foresight) : "-";
        }));
    };
    using F = const Foresight&;
    add("Forecasts checked", [](F f) { return format_count(f.jobs); });
    add("Planned start, mean error", [](F f) { return format_length(f.planned.mean); });
    add("Likely start, mean error", [](F f) { return format_length(f.likely.mean); });
    add("Planned start, median error", [](F f) { return format_length(f.planned.median); });
    add("Likely start, median error", [](F f) { return format_length(f.likely.median); });
}

}  // namespace

std::vector<std::size_t> accounts_by_use(const Study& study) {
    const auto use = [&](std::size_t place) {
        double most = 0;
        for (const Trial& trial : study.trials) most = std::max(most, trial.metrics.accounts[place].processor_seconds);
        return most;
    };
    std::vector<std::size_t> places(study.trace.accounts.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::stable_sort(places, std::greater{}, use);
    return places;
}

std::string account_name(const Study& study, std::size_t place) {
    return study.trace.accounts[place].empty() ? "(none)" : study.trace.accounts[place];
}

Table summary_table(const Study& study) {
    using T = const Trial&;
    using S = const Service&;
    const auto of_jobs = [&](std::string name, auto cell) {
        return row_of(study, std::move(name), [&](T t) { return t.metrics.all.jobs > 0 ? cell(t.metrics.all) : "-"; });
    };
    Table table{
        heading(study, ""),
        row_of(study, "Processors", [](T t) { return format_count(t.processors); }),
        row_of(study, "Jobs", [](T t) { return format_count(t.metrics.all.jobs); }),
        of_jobs("Mean wait", [](S s) { return format_length(s.mean_wait); }),
        of_jobs("Median wait", [](S s) { return format_length(s.median_wait); }),
        of_jobs("99th percentile wait", [](S s) { return format_length(s.p99_wait); }),
        of_jobs("Longest wait", [](S s) { return format_length(s.max_wait); }),
        of_jobs("Bounded slowdown", [](S s) { return fmt::format("{:.1f}", s.bounded_slowdown); }),
        row_of(study, "Utilization", [](T t) { return format_share(t.metrics.utilization); }),
    };
    if (std::ranges::any_of(study.trials, [](T t) { return t.schedule.preemptions > 0; }))
        table.push_back(row_of(study, "Preemptions", [](T t) { return format_count(t.schedule.preemptions); }));
    if (study.trials.front().metrics.foresight) add_foresight(study, table);
    return table;
}

Table account_table(const Study& study, std::size_t most) {
    if (std::ranges::all_of(study.trace.accounts, &std::string::empty)) return {};
    const std::span<const Trial> trials = study.trials;
    const std::span<const Trial> sharers = are_shares_alike(study) ? trials.first(1) : trials;
    const auto title = [](std::string what, const Trial& trial, std::size_t columns) {
        return columns > 1 ? fmt::format("{} ({})", what, trial.label) : what;
    };

    Table table{{"Account"}};
    if (sharers.size() == 1) table.front().emplace_back("Jobs");
    for (const Trial& trial : sharers) table.front().push_back(title("Share", trial, sharers.size()));
    for (const Trial& trial : trials) table.front().push_back(title("Mean wait", trial, trials.size()));

    for (const std::size_t place : accounts_by_use(study)) {
        if (table.size() > most) break;
        Cells& row = table.emplace_back(Cells{account_name(study, place)});
        if (sharers.size() == 1) row.push_back(format_count(trials.front().metrics.accounts[place].jobs));
        for (const Trial& trial : sharers)
            row.push_back(format_share(trial.metrics.share_of(trial.metrics.accounts[place])));
        for (const Trial& trial : trials) {
            const Service& service = trial.metrics.accounts[place];
            row.push_back(service.jobs > 0 ? format_length(service.mean_wait) : "-");
        }
    }
    return table;
}

Table dropped_table(const Study& study) {
    std::set<std::string> reasons;
    for (const Trial& trial : study.trials) {
        for (const auto& [reason, tally] : trial.schedule.dropped.by_reason()) reasons.insert(reason);
    }
    if (reasons.empty()) return {};
    Table table{heading(study, "Dropped jobs")};
    for (const std::string& reason : reasons) {
        table.push_back(row_of(study, reason, [&](const Trial& trial) {
            const Dropped::Tallies& tallies = trial.schedule.dropped.by_reason();
            return format_count(tallies.contains(reason) ? tallies.at(reason).jobs : 0);
        }));
    }
    return table;
}

std::vector<std::string> footnotes(const Study& study) {
    std::vector<std::string> notes = study.notes;
    for (const Trial& trial : study.trials) {
        for (const auto& [reason, tally] : trial.schedule.dropped.by_reason()) {
            if (tally.detail.empty()) continue;
            std::string note = fmt::format("job {} was {}: {}", tally.first_job, reason, tally.detail);
            std::ranges::replace(note, '\n', ' ');
            if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
        }
    }
    return notes;
}

}  // namespace berth::sim
