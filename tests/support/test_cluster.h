/// The real state machine over the real store, with a clock and agents that the test plays.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string_view>

#include "api/attempt.h"
#include "core/cluster.h"
#include "store/archive.h"
#include "store/store.h"
#include "support/scratch_folder.h"

namespace berth {

inline const Identity root{Uid::Root, Gid{0}, "root", "root"};
inline const Identity alice{Uid{5001}, Gid{5001}, "alice", "alice", {Gid{5001}}, {"alice"}};
inline const Identity bob{Uid{5002}, Gid{5002}, "bob", "bob", {Gid{5002}, Gid{5100}}, {"bob", "dgx"}};
inline const Identity carol{Uid{5003}, Gid{5003}, "carol", "carol", {Gid{5003}}, {"carol"}};

/// What an agent has, which a test may read or tamper with.
struct TestAgent {
    std::optional<AgentId> connection;
    bool speaks_for_root = true;
    bool is_silent = false;
    std::uint64_t spool = 1;
    std::map<JobId, proto::Control> attempts;
    std::vector<JobId> launches;
    std::vector<proto::StepOrder> steps;
    std::vector<proto::SendSignal> signals;
    Roster roster;
    std::vector<std::uint64_t> stored_offences;
};

/// The host named "" has the commands, goes by "login" in a joined fleet and, unless the fleet is joined, every node.
class TestCluster {
public:
    /// Without a partition of its own, the site gets one of all its nodes. Lines of topology.conf may follow, and
    /// then the line "# berth.conf" and that file's.
    explicit TestCluster(std::string_view slurm_conf, std::optional<std::uint32_t> reservation_depth = {},
                         Fleet fleet = Fleet::Emulated);
    static TestCluster of_hosts(std::string_view slurm_conf) { return TestCluster{slurm_conf, {}, Fleet::Joined}; }

    Time now() const { return now_; }
    const State& state() const { return cluster_->state(); }

    /// Returns the channel of the replies.
    std::uint64_t send(const proto::Request& request, const Identity& caller = alice);
    std::vector<proto::Reply> replies(std::uint64_t channel) { return std::exchange(replies_[channel], {}); }
    Verdict<proto::Reply> ask(const proto::Request& request, const Identity& caller = alice);

    proto::Request submission(std::string_view options) const;
    Verdict<JobId> try_submit(std::string_view options, const Identity& caller = alice);
    JobId submit(std::string_view options, const Identity& caller = alice);
    /// The first failure, if there is one. `ref` is as a user writes it.
    Verdict<> act(std::string_view ref, const std::function<void(proto::ActOnJobs&)>& choose,
                  const Identity& caller = alice);
    Verdict<> cancel(JobId job, const Identity& caller = alice);
    void set_node(std::string_view name, proto::UpdateNodes::State state);

    /// As `scontrol update job` would, for a change to the request.
    Verdict<> update(JobId job, const std::function<void(proto::JobRequest&)>& change, const Identity& caller = alice);

    /// As sacctmgr would: `change` is given a copy of the accounts, and the difference is sent.
    Verdict<> change_accounts(const std::function<void(Directory&)>& change, const Identity& caller = root);
    /// The same with the lines of a dump.
    Verdict<> try_load(std::string_view dump, const Identity& caller = root);
    void load(std::string_view dump);
    ShareRow share(std::string_view account, std::string_view user = "");

    /// Makes the reservation, or changes the one of its name.
    Verdict<> reserve(const Reservation& reservation, std::uint32_t node_count = 0);

    /// As squeue would show it or, once it has ended, sacct.
    Job job(JobId id);
    std::vector<Job> queue(const Identity& caller = root);
    std::vector<Job> history(bool with_earlier_attempts = false);
    std::string why(JobId id, const Identity& caller = alice);

    /// The job's processes on a host are gone.
    void end(JobId job, std::uint32_t exit_code = 0, const std::string& host = "");
    /// The same, with an ending of the test's choosing and perhaps a fault of the host's.
    void end_as(JobId job, const Ending& ending, const std::string& host = "", const std::string& fault = "");
    /// So are those of every job that has been told to stop, or has reached its deadline.
    void end_overdue();
    /// Agents that are not silent report each second, if the site has a SlurmdTimeout.
    void pass(Duration time);
    /// Whatever `events` sends reaches the planner at one moment.
    void together(const std::function<void()>& events);

    /// A new controller starts from the store, and the agents greet it.
    void restart();
    void reconfigure(std::string_view slurm_conf);
    void lose_agent(const std::string& host = "");
    void connect_agent(const std::string& host = "");
    TestAgent& agent(const std::string& host = "") { return agents_.at(host); }
    void tell(proto::FromAgent message, const std::string& host = "");

    std::vector<Mail> mails;
    std::function<void()> before_settling;
    std::function<void()> after_settling;

private:
    void settle();
    void receive(const Outgoing& outgoing);
    void answer_from_store(const Effects& effects);
    std::vector<Job> list(const proto::Request& request, const Identity& caller = root);

    ScratchFolder folder_{"/dev/shm"};  // Where a commit costs no sync.
    Site site_;
    Store store_;
    Archive archive_;
    std::optional<Cluster> cluster_;
    Time now_{std::chrono::sys_days{std::chrono::January / 1 / 2030}};
    Fleet fleet_;
    std::map<std::string, TestAgent> agents_{{"", {}}};
    std::uint64_t last_connection_ = 0;
    std::uint64_t last_channel_ = 0;
    std::deque<Event> events_;
    std::map<std::uint64_t, std::vector<proto::Reply>> replies_;
    bool is_holding_back_ = false;
};

}  // namespace berth
