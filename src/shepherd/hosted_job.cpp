#include "shepherd/hosted_job.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include <fmt/core.h>

#include "api/convert.h"
#include "shepherd/answer.h"
#include "shepherd/descendants.h"
#include "shepherd/doubt.h"
#include "shepherd/file_receiver.h"
#include "shepherd/notices.h"

namespace berth {
namespace {

/// A warning that is due at the start would kill the script.
constexpr auto time_to_set_traps = 3s;
/// A process that SIGKILL has not ended by then hangs in the kernel, and its node needs an admin.
constexpr auto time_to_die = 3min;

/// Not while the site's programs run, so that a daemon which they start is not taken for the job's.
void adopt_orphans(bool adopts) { ::prctl(PR_SET_CHILD_SUBREAPER, adopts ? 1 : 0); }

}  // namespace

HostedJob::HostedJob(const proto::Launch& launch, const Surroundings& surroundings)
    : assignment_{launch, surroundings}, steps_{assignment_} {
    if (launch.runs_script()) payload_ = decoded<Payload>(launch.payload());
    obey(launch.control());
}

void HostedJob::obey(const proto::Control& control) {
    if (control.has_stop()) return stop(static_cast<JobState>(control.stop()), control.at_once());
    if (stopped_for_) return;
    deadline_.reset();
    warn_at_.reset();
    if (control.has_deadline()) deadline_ = Time{Duration{control.deadline()}};
    if (control.has_warn_at()) {
        const Time asked{Duration{control.warn_at()}};
        warn_at_ = std::max<Moment>(asked, started_ + time_to_set_traps);
        // A longer limit earns another warning.
        if (asked > Clock::now()) has_warned_ = false;
    }
    if (std::exchange(is_suspended_, control.suspended()) == control.suspended() || phase_ != Phase::Running) return;
    signal_all_but_steps(is_suspended_ ? SIGSTOP : SIGCONT);
    steps_.set_suspended(is_suspended_);
    logins_.signal(is_suspended_ ? SIGSTOP : SIGCONT);
}

void HostedJob::obey(const proto::SendSignal& signal) const {
    if (phase_ != Phase::Running) return;
    if (signal.to_script() && signal.to_descendants()) {
        signal_all_but_steps(signal.number());
    } else if (signal.to_script() && script_ && script_->pid() != 0) {
        ::kill(script_->pid(), signal.number());
    }
    if (!signal.to_steps()) return;
    steps_.signal(signal.number(), signal.has_only_step() ? std::optional{StepId{signal.only_step()}} : std::nullopt);
}

void HostedJob::obey(const proto::StepOrder& order) { steps_.obey(order); }

void HostedJob::stop(JobState why, bool at_once) {
    if (phase_ > Phase::Running || (stopped_for_ && !at_once)) return;
    stopped_for_ = stopped_for_.value_or(why);
    deadline_.reset();
    warn_at_.reset();
    kill_at_ = Clock::now() + (at_once ? 0s : assignment_.kill_wait);
    if (script_ && !at_once) {
        const Job& job = assignment_.job;
        script_->leave_note(stop_notice(fmt::format("JOB {}", job.id), job.run->batch_host, why));
    }
    steps_.halt_all({why, at_once});
    if (phase_ != Phase::Running || at_once) return;
    signal_all_but_steps(SIGTERM);
    signal_all_but_steps(SIGCONT);
}

void HostedJob::note_sweep() {
    if (assignment_.surroundings.is_in_allocation) swept_at_ = Clock::now();
    stop(JobState::NodeFail);
}

void HostedJob::note_agent_gone() {
    if (!assignment_.surroundings.is_in_allocation) return;
    has_lost_agent_ = true;
    stop(JobState::NodeFail);
}

Verdict<> HostedJob::admit(const proto::Knock& knock, const Fd& caller) {
    const proto::Attach& attach = knock.attach();
    const Job& job = assignment_.job;
    if (Uid{knock.uid()} != job.owner().uid && Uid{knock.uid()} != Uid::Root)
        return refuse(Denial::AccessDenied, fmt::format("job {} is {}'s", display_id(job), job.owner().user));
    if (attach.has_login() && Uid{knock.uid()} != Uid::Root)
        return refuse(Denial::AccessDenied, "only root admits logins");
    if (!attach.has_login() && std::ranges::count(assignment_.nodes, attach.node()) == 0)
        return refuse(Denial::InvalidNodeName, "the job does not have that node");
    if (phase_ < Phase::Running) return refuse(Denial::NotYet, "the job's prolog is running");
    if (phase_ > Phase::Running) return refuse(Denial::AlreadyDone, "the job is ending");

    if (attach.has_login()) return admit_login(attach.login(), caller);
    if (attach.has_app() && app_.is_prepared()) {
        const Result<> connected = app_.admit(assignment_, caller, attach.app());
        return connected ? Verdict<>{} : refuse(Denial::Failed, connected.error().message);
    }
    if (attach.has_progress() && job.is_transfer() && script_) {
        send_answer_as<proto::TransferProgress>(caller, script_->progress());
        return {};
    }
    if (attach.has_tasks() || attach.has_usage()) return steps_.admit(attach, caller);
    if (attach.has_script_usage() && script_) {
        script_->sample();
        send_answer_as<proto::Usage>(caller, script_->usage());
        return {};
    }
    if (!attach.has_file()) return refuse(Denial::BadRequest, "the job has no such endpoint on this node");
    const auto receiver = fork_as_owner(
        assignment_, attach.node(),
        [&](Fd socket) {
            receive_file(std::move(socket), assignment_.pattern_values(attach.node()));
            return ChildExit{};
        },
        caller.get());
    if (!receiver) return refuse(Denial::Failed, receiver.error().message);
    return {};
}

Verdict<> HostedJob::admit_login(const proto::Attach::Login& login, const Fd& caller) {
    if (stopped_for_ || is_suspended_ || assignment_.job.is_transfer())
        return refuse(Denial::NotRunning, "the job takes no logins now");
    if (const Result<> adopted = login.has_process() ? logins_.adopt(login.process(), assignment_.cgroup) : Result<>{};
        !adopted)
        return refuse(Denial::Failed, adopted.error().message);
    proto::Attempt joined;
    attempt().to(joined);
    send_answer(caller, joined);
    return {};
}

void HostedJob::tend() {
    const Harvest harvest = reap_children();
    for (const Death& death : harvest.deaths) {
        if (programs_) {
            programs_->note(death);
        } else if (!steps_.note(death) && script_) {
            script_->note(death);
        }
    }
    if (programs_) programs_->tend();
    const bool was_at_work = phase_ >= Phase::Running;

    if (phase_ == Phase::New) {
        programs_.emplace(assignment_, SitePrograms::Kind::Prolog);
        phase_ = Phase::Prolog;
    }
    if (phase_ == Phase::Prolog && programs_->is_over() && (!is_suspended_ || stopped_for_)) start_work();
    if (phase_ == Phase::Running) {
        keep_time();
        steps_.tend();
        if (is_work_over()) start_clearing();
    }
    const bool has_children = harvest.is_any_left || !was_at_work || (script_ && script_->epilog() != 0);
    if (phase_ == Phase::Clearing && clear(has_children)) start_epilog();
    if (phase_ == Phase::Epilog && programs_->is_over()) {
        if (fault_.empty()) fault_ = programs_->fault();
        phase_ = Phase::Doubt;
    }
    if (phase_ == Phase::Doubt) weigh_ending();
}

Due HostedJob::next_due() const {
    if (phase_ == Phase::Doubt) return doubt_until_;
    if (programs_) return programs_->next_due();
    return earliest({deadline_, warn_at_, sample_at_, kill_at_, steps_.next_due()});
}

void HostedJob::report(proto::Marker& marker) {
    attempt().to(*marker.mutable_attempt());
    steps_.report(marker, is_over());
    if (!is_over()) return;
    encode(ending_, *marker.mutable_ending());
    marker.set_fault(fault_);
}

void HostedJob::start_work() {
    take_fault(programs_->fault());
    programs_.reset();
    phase_ = Phase::Running;
    if (stopped_for_) return;
    if (const auto made = assignment_.cgroup.create(); !made) return take_fault(made.error().message);
    if (payload_ && !assignment_.job.request().app.empty()) {
        if (const auto made = app_.prepare(assignment_.job, *payload_); !made) return take_fault(made.error().message);
    }
    adopt_orphans(true);
    if (!payload_) return;
    script_.emplace(assignment_, *std::exchange(payload_, std::nullopt));
    if (assignment_.rules.sample_interval > 0s) sample_at_ = Clock::now() + assignment_.rules.sample_interval;
}

/// The node is at fault and nothing of the job has run, so the job may go elsewhere.
void HostedJob::take_fault(const std::string& fault) {
    if (fault.empty()) return;
    fault_ = ending_.explanation = fault;
    ending_.exit.code = 1;
    stop(JobState::Requeued, true);
}

void HostedJob::keep_time() {
    if (has_come(warn_at_)) {
        warn_at_.reset();
        const WarningSignal& warning = *assignment_.job.request().warning;
        proto::SendSignal signal;
        signal.set_number(warning.number);
        signal.set_to_script(warning.batch_shell);
        signal.set_to_steps(!warning.batch_shell);
        if (!std::exchange(has_warned_, true)) obey(signal);
    }
    if (has_come(deadline_)) stop(JobState::Timeout);
    if (has_come(sample_at_)) {
        script_->sample();
        sample_at_ = Clock::now() + assignment_.rules.sample_interval;
    }
}

/// A stopped job's tasks have all of KillWait, and a srun to print their last words, even if the script dies at once.
bool HostedJob::is_work_over() const {
    if (has_come(kill_at_)) return true;
    if (script_ && script_->pid() != 0) return false;
    return stopped_for_ ? steps_.runners().empty() : script_ || steps_.have_ended_job();
}

void HostedJob::start_clearing() {
    phase_ = Phase::Clearing;
    clearing_since_ = Clock::now();
    deadline_ = warn_at_ = sample_at_ = std::nullopt;
    steps_.halt_all({stopped_for_.value_or(JobState::Cancelled), true});
    logins_.kill_all();
}

/// Returns whether all is gone. The steps' runners and the TaskEpilog get a while to end by themselves.
bool HostedJob::clear(bool has_children) {
    const auto waited = Clock::now() - clearing_since_;
    kill_at_ = Clock::now() + std::clamp<Clock::duration>(waited, 1ms, between_kills);
    steps_.tend();
    std::vector<pid_t> spared = steps_.runners();
    if (script_ && script_->epilog() != 0 && waited < time_to_tidy_up) spared.push_back(script_->epilog());
    if (has_children) signal_descendants(::getpid(), SIGKILL, spared);
    if (waited > time_to_die) {
        fault_ = fmt::format("Kill task failed: a process of job {} hangs in the kernel", assignment_.job.id);
        return true;
    }
    if (!spared.empty()) return false;

    if (!ending_.memory_kill) {
        ending_.memory_kill = assignment_.memory_kill(script_ ? assignment_.job.run->batch_host : assignment_.nodes[0]);
        if (ending_.memory_kill && script_) {
            const JobCgroup& cgroup = assignment_.cgroup;
            script_->leave_note(
                memory_notice(assignment_.job.id, "batch", cgroup.memory_kills(), cgroup.memory_limit()));
            return false;
        }
    }
    return dissolve_cgroup(cgroups()) && !has_children;
}

void HostedJob::start_epilog() {
    if (script_) script_->describe(ending_);
    if (script_ && !stopped_for_ && assignment_.surroundings.is_in_allocation)
        doubt_until_ = Clock::now() + time_in_doubt(ending_.exit == ExitStatus{}, clearing_since_ - started_);
    script_.reset();
    ending_.time = wall_clock();
    ending_.outcome = stopped_for_.value_or(ending_.exit == ExitStatus{} ? JobState::Completed : JobState::Failed);
    adopt_orphans(false);
    programs_.emplace(assignment_, SitePrograms::Kind::Epilog);
    phase_ = Phase::Epilog;
}

void HostedJob::weigh_ending() {
    if (doubt_until_ && (swept_at_ || (has_lost_agent_ && ending_.outcome != JobState::Completed)))
        ending_.outcome = JobState::NodeFail;
    // The agent's signal is about to come too. Until then, an end would only make room for another job to be killed.
    if (ending_.outcome == JobState::NodeFail)
        doubt_until_ = swept_at_ && !has_lost_agent_ ? Due{*swept_at_ + longest_sweep} : std::nullopt;
    if (!doubt_until_ || has_come(doubt_until_)) phase_ = Phase::Over;
}

void HostedJob::signal_all_but_steps(int number) const { signal_descendants(::getpid(), number, steps_.runners()); }

}  // namespace berth
