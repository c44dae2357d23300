/// One attempt at a job on this host: its prolog, then its script and steps in its cgroup, then its epilog.
#pragma once

#include <optional>

#include "api/attempt.h"
#include "model/refusal.h"
#include "shepherd/app.h"
#include "shepherd/logins.h"
#include "shepherd/script.h"
#include "shepherd/site_programs.h"
#include "shepherd/steps.h"

namespace berth {

class HostedJob {
public:
    /// Does nothing until `tend`, so that its marker can be written first.
    HostedJob(const proto::Launch& launch, const Surroundings& surroundings);
    HostedJob(const HostedJob&) = delete;

    Attempt attempt() const { return {assignment_.job.id, assignment_.job.restarts}; }
    Uid owner() const { return assignment_.job.owner().uid; }
    const std::vector<std::string>& cgroups() const { return assignment_.cgroup.folders(); }

    void obey(const proto::Control& control);
    void obey(const proto::SendSignal& signal) const;
    void obey(const proto::StepOrder& order);
    /// SIGTERM now, and SIGKILL after KillWait.
    void stop(JobState why, bool at_once = false);
    /// The host is going down, or its allocation is ending, and the job's processes may have been signalled too.
    void note_sweep();
    /// In an allocation no other agent will come, and nothing may run on in nodes that Slurm takes back.
    void note_agent_gone();

    /// Hands `caller` to the endpoint that it asks for.
    Verdict<> admit(const proto::Knock& knock, const Fd& caller);

    /// Reaps what has ended and does what is due.
    void tend();
    /// When `tend` is due if no child ends.
    Due next_due() const;

    bool is_over() const { return phase_ == Phase::Over; }
    /// Adds the steps that have ended since the last call or, once the job is over, all that there is to say.
    void report(proto::Marker& marker);

private:
    enum class Phase : std::uint8_t {
        New,
        Prolog,
        Running,
        Clearing,  // Its work is over, and what that left behind is being killed.
        Epilog,
        Doubt,  // Whether it ended by itself. See doubt.h.
        Over,
    };

    Verdict<> admit_login(const proto::Attach::Login& login, const Fd& caller);
    void start_work();
    void keep_time();
    bool is_work_over() const;
    void start_clearing();
    bool clear(bool has_children);
    void start_epilog();
    void weigh_ending();
    void signal_all_but_steps(int number) const;
    void take_fault(const std::string& fault);

    Assignment assignment_;
    std::optional<Payload> payload_;  // Until the script starts, if this host has it.
    Phase phase_ = Phase::New;
    std::optional<SitePrograms> programs_;
    std::optional<Script> script_;
    Steps steps_;
    Logins logins_;
    AppSocket app_;
    Ending ending_;
    std::string fault_;

    Moment started_ = Clock::now();
    Due deadline_;
    Due warn_at_;
    Due sample_at_;
    Due kill_at_;
    Moment clearing_since_;
    std::optional<JobState> stopped_for_;
    bool is_suspended_ = false;
    bool has_warned_ = false;
    Due doubt_until_;
    std::optional<Moment> swept_at_;
    bool has_lost_agent_ = false;
};

}  // namespace berth
