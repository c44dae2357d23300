#include "faults/witness.h"

#include <algorithm>
#include <ranges>

#include "api/convert.h"
#include "core/dependencies.h"

namespace berth::faults {
namespace {

bool is_done_on(const std::string& host, const std::vector<Deployment>& deployments) {
    return std::ranges::any_of(deployments, [&](const Deployment& each) { return each.host == host && each.is_done; });
}

}  // namespace

void Witness::submitting(const std::string& name, std::uint32_t tasks) { submitted_[name].tasks = tasks; }

void Witness::accepted(const std::string& name, JobId id) { submitted_.at(name).accepted_as = id; }

void Witness::asked(JobId submission, JobState outcome) { asked_.emplace(submission, outcome); }

// All that users ask for is in order. But a refusal needs no commit, so a deposed leader can give one, and it has
// not heard of the latest jobs.
void Witness::refused(const std::string& command, const Refusal& refusal) const {
    require(has_asked_deposed_leader_ && refusal.denial == Denial::DependencyProblem, "{} is refused: {}", command,
            refusal.hint);
    world_.note("user", "deposed leader refuses a dependency");
}

void Witness::controller_read_clock(Time time) {
    for (auto& [name, each] : submitted_) each.latest_clock = std::max(each.latest_clock, time);
}

void Witness::fell_silent(const std::string& host) {
    for (const auto& [attempt, record] : records_) {
        for (const Deployment& each : record.deployments) {
            if (each.host == host && !each.is_done) fates_[attempt].silent_hosts.insert(host);
        }
    }
}

void Witness::committed(const Changes& changes) {
    for (const auto& [receipt, payload] : changes.submissions) take_receipt(receipt, payload.script);
    for (const Job& job : changes.jobs) take_record(job);
}

void Witness::take_receipt(const Receipt& receipt, const std::string& name) {
    Submitted& submitted = submitted_.at(name);
    if (!submitted.receipts.empty()) {
        const Receipt& first = submitted.receipts.back();
        // The promise has this limit: a key is known for five minutes, by the controller's clock.
        require(submitted.latest_clock > first.time + receipt_lifetime, "a second job: {} is both {} and {}", name,
                first.job, receipt.job);
        world_.note("store", "second job, after a clock leapt past its key's lifetime");
    }
    submitted.receipts.push_back(receipt);
}

void Witness::take_record(const Job& job) {
    const Attempt attempt{job.id, job.restarts};
    const std::string name = label(attempt);
    const Record& before = records_.try_emplace(attempt, job.request().name).first->second;
    Record after{job.request().name, job.state, static_cast<bool>(job.ending)};
    if (job.run) after.deployments = job.run->deployments;
    if (before.state != after.state) world_.trace("store", "{} is {}", name, to_string(job.state));

    require(before.name == after.name, "overwritten: {} was {} and is {}", name, before.name, after.name);
    require(has_ended(after.state) || after.state >= before.state, "overwritten: {} was {} and is {}", name,
            to_string(before.state), to_string(after.state));
    if (job.ending) {
        require(is_true(job, *job.ending), "a false result: {} is {} with code {} ({})", name,
                to_string(job.ending->outcome), job.ending->exit.code, job.ending->explanation);
        if (job.ending->outcome == JobState::NodeFail && !before.is_ending) world_.count("attempt fails with its node");
    }
    for (const Deployment& each : after.deployments) {
        const bool is_gone = !running_[each.host].contains(attempt);
        require(!each.is_done || is_gone || fates_[attempt].silent_hosts.contains(each.host),
                "a false result: {} is stored as gone from {}, where it runs", name, each.host);
    }
    records_[attempt] = std::move(after);
}

bool Witness::is_true(const Job& job, const Ending& ending) {
    const Fate& fate = fates_[{job.id, job.restarts}];
    const bool was_asked = asked_.contains({job.submission(), ending.outcome});
    const auto has_restarted = [&](const Deployment& each) { return each.spool != spools_.at(each.host); };
    switch (ending.outcome) {
        case JobState::Completed: return fate.exit_code == 0 && ending.exit.code == 0;
        case JobState::Failed:
            return fate.has_lost_shepherd || (ending.exit.code != 0 && fate.exit_code == ending.exit.code);
        case JobState::Timeout: return fate.has_timed_out;
        case JobState::NodeFail:
            return !fate.silent_hosts.empty() || std::ranges::any_of(job.run->deployments, has_restarted);
        case JobState::Cancelled: return was_asked || (job.dependency && can_never_be_met(*job.dependency));
        case JobState::Requeued: return was_asked;
        default: return false;
    }
}

void Witness::restored(const Snapshot& snapshot) const {
    std::map<Attempt, JobState> found;
    for (const Job& job : snapshot.jobs) found[{job.id, job.restarts}] = job.state;
    for (const auto& [attempt, record] : records_) {
        const auto same = found.extract(attempt);
        require(has_ended(record.state) ? !same : same && same.mapped() == record.state,
                "lost: {} was stored as {}, and did not come back so", label(attempt), to_string(record.state));
    }
}

void Witness::booted(const std::string& host, std::uint64_t spool) {
    spools_[host] = spool;
    running_[host].clear();
}

void Witness::started(const std::string& host, const proto::Launch& launch) {
    const Attempt attempt = Attempt::from(launch.control().attempt());
    const std::string name = label(attempt);
    std::vector<Job> jobs;
    decode_jobs(launch.job(), jobs);
    require(jobs.size() == 1 && jobs[0].run, "the launch of {} lacks its job", name);
    const Job& job = jobs[0];

    Fate& fate = fates_[attempt];
    require(fate.started_on.insert(host).second, "run twice: {} on {}", name, host);
    if (launch.runs_script()) {
        require(!std::exchange(fate.script_host, host), "run twice: the script of {}", name);
        require(launch.payload().script() == job.request().name, "{} has another job's script", name);
        world_.count("script starts");
    }
    const auto share = std::ranges::find(job.run->shares, host, &NodeShare::node);
    require(share != job.run->shares.end(), "{} has no share of {}", name, host);
    for (const auto& [other, cpus] : running_[host])
        require((cpus & share->cpus).empty(), "{} and {} run on the same CPUs of {}", label(other), name, host);
    running_[host][attempt] = share->cpus;
}

void Witness::told_to_stop(const std::string& host, Attempt attempt) const {
    const auto found = records_.find(attempt);
    require(found != records_.end() && (found->second.is_ending || is_done_on(host, found->second.deployments)),
            "killed without cause: {} on {}", label(attempt), host);
}

void Witness::ended(const std::string& host, Attempt attempt, const Ending& ending) {
    running_[host].erase(attempt);
    Fate& fate = fates_[attempt];
    const bool is_own_end = ending.exit.signal == 0;
    if (is_own_end && fate.script_host == host) fate.exit_code = ending.exit.code;
    if (ending.outcome == JobState::Timeout) fate.has_timed_out = true;
}

void Witness::lost_shepherd(const std::string& host, Attempt attempt) {
    running_[host].erase(attempt);
    fates_[attempt].has_lost_shepherd = true;
}

void Witness::check_accepted() const {
    for (const auto& [name, each] : submitted_) {
        if (!each.accepted_as) continue;
        require(std::ranges::count(each.receipts, *each.accepted_as, &Receipt::job) == 1,
                "lost: {} was accepted as job {}, and is not in the store", name, *each.accepted_as);
    }
}

bool Witness::has_work_left() const {
    return !std::ranges::all_of(records_ | std::views::values, has_ended, &Record::state) ||
           std::ranges::any_of(running_, [](const auto& host) { return !host.second.empty(); });
}

void Witness::check_history(const std::vector<Job>& history) const {
    std::map<JobId, std::uint32_t> tasks_ended;
    for (const Job& job : history) {
        const Attempt attempt{job.id, job.restarts};
        require(records_.at(attempt).state == job.state, "the history has {} as {}", label(attempt),
                to_string(job.state));
        if (job.state != JobState::Requeued) tasks_ended[job.submission()] += task_count(job);
    }
    require(history.size() == records_.size(), "lost: the history has {} of {} attempts", history.size(),
            records_.size());
    for (const auto& [name, each] : submitted_) {
        for (const Receipt& receipt : each.receipts) {
            require(tasks_ended[receipt.job] == each.tasks, "job {} has {} tasks, and {} ended", receipt.job,
                    each.tasks, tasks_ended[receipt.job]);
        }
    }
}

}  // namespace berth::faults
