/// Everything that the controller knows. The other files of this folder are its transitions and its views.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/attempt.h"
#include "api/protocol.h"
#include "core/effects.h"
#include "core/job_table.h"
#include "core/layout.h"
#include "core/permissions.h"
#include "core/receipts.h"
#include "sched/experience.h"

namespace berth {

/// What the site's nodes are.
enum class Fleet : std::uint8_t {
    Emulated,     // All are played by one agent on this host.
    ThisMachine,  // There is one, and it is this host.
    Joined,       // Each is on the host of its name.
};

/// How and where this controller runs.
struct Installation {
    Uid owner = Uid::Root;  // A cluster that anyone but root started serves that user alone.
    std::string host;
    std::string configuration;  // The path of slurm.conf, if there is one.
    Fleet fleet = Fleet::Emulated;
    Epoch epoch = Epoch::None;
    bool has_store = true;  // Without, `Effects::changes` leaves out the unfinished jobs and the meters.

    /// The same, if it is sure to be on every host.
    std::string shared_configuration() const { return fleet == Fleet::Joined ? "" : configuration; }
};

/// Who is at the other end of an agent's connection, as its certificate or socket proves.
struct Peer {
    std::string host;  // Empty unless the fleet is joined.
    bool speaks_for_root = false;
};

struct Host {
    struct Fault {
        std::string reason;
        Time since;
    };

    std::vector<NodeIndex> nodes;
    absl::btree_set<JobId> jobs;  // Those whose processes it may have.
    std::optional<AgentId> agent;
    Duration silent_for{};

    // From its agent, since this controller started.
    std::uint64_t spool = 0;
    HostReport report;
    bool is_checked = false;
    std::map<std::string, Fault> faults;  // By node.
    std::set<Attempt> strays;             // It takes no work until these are gone.
};

/// When each job must be looked at again.
class Alarms {
public:
    void set(JobId job, std::optional<Time> time) {
        if (const auto old = times_.extract(job)) jobs_.erase({old.mapped(), job});
        if (!time) return;
        times_.emplace(job, *time);
        jobs_.emplace(*time, job);
    }

    std::optional<std::pair<Time, JobId>> next() const {
        return jobs_.empty() ? std::nullopt : std::optional{*jobs_.begin()};
    }

private:
    absl::btree_map<JobId, Time> times_;
    absl::btree_set<std::pair<Time, JobId>> jobs_;
};

/// Which jobs depend on which. A job that has since left or changed is skipped when its turn comes.
struct Watchers {
    /// In place of a task's index: the job or the whole array, and whichever task ends.
    static constexpr std::int64_t whole = -1;
    static constexpr std::int64_t each_task = -2;

    /// A user's unfinished jobs of one name, known only once one of them is a singleton.
    struct Namesakes {
        std::set<JobId> all;
        std::set<JobId> waiting;
    };

    std::map<std::pair<JobId, std::int64_t>, std::set<JobId>> by_target;
    std::map<std::pair<Uid, std::string>, Namesakes> by_name;
};

/// What the store has told of jobs that have ended, by the text of the reference that named them.
using Pasts = std::map<std::string, Past>;

/// The fair shares, and how fresh they are.
struct Shares {
    ShareTree tree;
    Time computed;
};

/// A waiting job has preempted others, and goes ahead of all until it starts or this runs out.
struct Claim {
    std::string partition;
    Time until;
};

struct State {
    Installation installation;
    Time started;
    Time now;
    Result<> room_in_store;  // No job is accepted without.

    std::unique_ptr<Layout> layout;
    std::map<std::string, NodeCondition> conditions;  // What admins have set, in place of the configuration's.
    bool has_new_features = false;                    // Some in `conditions` are not yet in the layout.
    std::map<AgentId, Peer> peers;
    std::set<std::pair<std::string, AgentId>> peers_by_host;
    std::map<std::string, Host> hosts;  // All that a node, a job or an agent has named.
    Time next_roll_call;

    Directory directory;
    Serials serials;
    UsageBook usage;
    Experience experience;
    std::optional<Shares> shares;
    Time next_audit;  // Of the running jobs against their budgets.
    std::vector<Reservation> reservations;
    std::optional<Time> next_reservation_turn;  // When one next begins or ends.
    std::optional<Capacity> capacity;           // As last stored.
    bool has_new_capacity = false;
    std::map<Uid, Conduct> conducts;

    JobTable jobs;
    Census census;
    std::map<JobId, StepId> next_steps;  // Of the running jobs that have asked for any.
    Receipts receipts;
    Watchers watchers;
    Alarms alarms;
    Alarms running_alarms;
    std::map<JobId, Claim> claims;
    /// What an event leaves to be done for each of perhaps very many running jobs. Until all are done, the
    /// layout may lack some of those jobs.
    std::deque<std::function<void(State&)>> chores;
    std::deque<JobId> to_review;    // Waiting jobs whose circumstances have changed.
    bool has_backlog = false;       // Those two are too long for one turn. No job starts until both are empty.
    std::vector<JobId> just_ended;  // Jobs and arrays, for those who wait on them.

    Effects effects;

    const Site& site() const { return layout->site; }
    Planner& planner() const { return layout->planner; }

    std::string host_name(const std::string& node) const;
    const Host& host_of(NodeIndex index) const { return hosts.at(host_name(site()[index].name)); }

    const NodeCondition& condition(NodeIndex index) const;
    /// With a fault that its agent has found shown as a drain.
    NodeCondition shown_condition(NodeIndex index) const;

    /// Whether a job with this id has ever been accepted.
    bool was_issued(JobId id) const;
    /// The hint for a job that is neither in memory nor in the store.
    std::string no_such_job(const JobRef& ref) const;
};

}  // namespace berth
