/// Is told what really happens, to users, processes and the store, and holds Berth to its promises. It learns
/// nothing from the controller's memory or the agents' books.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/attempt.h"
#include "faults/world.h"
#include "model/records.h"
#include "model/refusal.h"
#include "proto/agent.pb.h"

namespace berth::faults {

/// "12.0" is the first attempt at job 12.
inline std::string label(Attempt attempt) { return fmt::format("{}.{}", attempt.job, attempt.restarts); }

class Witness {
public:
    explicit Witness(World& world) : world_{world} {}

    /// A submission is known by a name of its own, which is both its jobs' name and their script.
    void submitting(const std::string& name, std::uint32_t tasks);
    void accepted(const std::string& name, JobId id);
    /// A user has asked for some of the submission's jobs to be cancelled or requeued.
    void asked(JobId submission, JobState outcome);
    void refused(const std::string& command, const Refusal& refusal) const;

    void deposed_leader_was_asked() { has_asked_deposed_leader_ = true; }
    void controller_read_clock(Time time);
    /// A controller has not heard from the host for SlurmdTimeout, so it may give up the jobs there.
    void fell_silent(const std::string& host);
    void committed(const Changes& changes);
    /// A controller starts from this.
    void restored(const Snapshot& snapshot) const;

    void booted(const std::string& host, std::uint64_t spool);
    void started(const std::string& host, const proto::Launch& launch);
    void told_to_stop(const std::string& host, Attempt attempt) const;
    void ended(const std::string& host, Attempt attempt, const Ending& ending);
    void lost_shepherd(const std::string& host, Attempt attempt);

    /// For when no commit is under way.
    void check_accepted() const;
    bool has_work_left() const;
    /// For when there is none.
    void check_history(const std::vector<Job>& history) const;

private:
    struct Submitted {
        std::uint32_t tasks = 0;
        std::optional<JobId> accepted_as;
        std::vector<Receipt> receipts;
        Time latest_clock = Time::min();  // Of any controller, since it was first sent.
    };

    /// What the store has of an attempt.
    struct Record {
        std::string name;
        JobState state{};
        bool is_ending = false;
        std::vector<Deployment> deployments;
    };

    /// What became of an attempt.
    struct Fate {
        std::set<std::string> started_on;
        std::optional<std::string> script_host;
        std::optional<std::uint32_t> exit_code;  // If its script ran to its end.
        bool has_timed_out = false;
        bool has_lost_shepherd = false;
        std::set<std::string> silent_hosts;
    };

    void take_receipt(const Receipt& receipt, const std::string& name);
    void take_record(const Job& job);
    bool is_true(const Job& job, const Ending& ending);

    World& world_;
    bool has_asked_deposed_leader_ = false;
    std::map<std::string, Submitted> submitted_;
    std::set<std::pair<JobId, JobState>> asked_;
    std::map<Attempt, Record> records_;
    std::map<Attempt, Fate> fates_;
    std::map<std::string, std::map<Attempt, IndexSet>> running_;  // By host, with their CPUs.
    std::map<std::string, std::uint64_t> spools_;                 // By host.
};

}  // namespace berth::faults
