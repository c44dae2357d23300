#include "shepherd/shepherd.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include <fmt/core.h>

#include "api/allocation_files.h"
#include "api/link.h"
#include "base/process.h"
#include "shepherd/hosted_job.h"

namespace berth {
namespace {

Fd accept_from(const Fd& listener) { return Fd{::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)}; }

class Shepherd {
public:
    Shepherd(Surroundings surroundings, Fd listener, Fd door, Fd marker, Fd signals)
        : surroundings_{std::move(surroundings)},
          listener_{std::move(listener)},
          door_{std::move(door)},
          marker_{std::move(marker)},
          signals_{std::move(signals)} {}

    Result<> run() {
        admit_agent();
        while (job_ || (agent_ && !is_leaving_)) {
            // The next caller waits until this one has knocked.
            std::array<pollfd, 3> sources{{{agent_ ? agent_.get() : listener_.get(), POLLIN},
                                           {signals_.get(), POLLIN},
                                           {caller_ ? caller_.get() : door_.get(), POLLIN}}};
            const int patience = milliseconds_until(job_ ? job_->next_due() : std::nullopt);
            if (::poll(sources.data(), sources.size(), patience) < 0 && errno != EINTR)
                return fail_errno("cannot wait");
            if (sources[1].revents != 0 && take_signal(signals_) == SIGTERM) leave();
            // The agent goes first, since a caller may be after a step that it is about to order.
            if (sources[0].revents != 0) {
                agent_ ? BERTH_TRY(hear_agent()) : admit_agent();
            } else if (sources[2].revents != 0) {
                caller_ ? answer_door() : void(caller_ = accept_from(door_));
            }
            if (job_) tend_job();
        }
        return {};
    }

private:
    void admit_agent() {
        agent_ = accept_from(listener_);
        if (!job_) return;
        proto::Marker marker;
        job_->attempt().to(*marker.mutable_attempt());
        marker.set_owner(std::to_underlying(job_->owner()));
        std::ignore = send_message(agent_.get(), marker);
    }

    Result<> hear_agent() {
        proto::ToShepherd order;
        std::string buffer;
        if (!receive_message(agent_.get(), order, buffer)) {
            agent_ = Fd{};
            if (job_) job_->note_agent_gone();
        } else if (order.has_launch() && !job_) {
            return launch(order.launch());
        } else if (order.has_control() && job_) {
            job_->obey(order.control());
        } else if (order.has_signal() && job_) {
            job_->obey(order.signal());
        } else if (order.has_step() && job_) {
            job_->obey(order.step());
        }
        return {};
    }

    void answer_door() {
        const Fd caller = std::move(caller_);
        proto::Knock knock;
        std::string buffer;
        if (!receive_message(caller.get(), knock, buffer)) return;
        const bool is_here = job_ && job_->attempt() == Attempt::from(knock.attach().attempt());
        const Verdict<> admitted = is_here ? job_->admit(knock, caller) : refuse(Denial::NotYet);
        if (!admitted) std::ignore = send_bytes(caller.get(), refusal_segment(admitted.error()));
    }

    Result<> launch(const proto::Launch& launch) {
        job_.emplace(launch, surroundings_);
        proto::Marker marker;
        *marker.mutable_attempt() = launch.control().attempt();
        for (const std::string& folder : job_->cgroups()) marker.add_cgroups(folder);
        return keep(marker);
    }

    /// SIGTERM means that the host is going down.
    void leave() {
        is_leaving_ = true;
        if (job_) job_->note_sweep();
    }

    /// Either the file or the message is enough for an agent to learn of the job's end.
    void tend_job() {
        job_->tend();
        proto::Marker marker;
        job_->report(marker);
        if (job_->is_over()) {
            job_.reset();
            std::ignore = keep(marker);
        }
        if (agent_ && (!job_ || !marker.steps().empty())) std::ignore = send_message(agent_.get(), marker);
    }

    /// Not synced: after a restart of the host, an attempt without a result counts as interrupted.
    Result<> keep(const proto::Marker& marker) const {
        std::string frame;
        append_frame(frame, marker);
        if (std::cmp_not_equal(::pwrite(marker_.get(), frame.data(), frame.size(), 0), frame.size()))
            return fail_errno("cannot write a job's marker");
        return {};
    }

    Surroundings surroundings_;
    Fd listener_;
    Fd door_;
    Fd marker_;
    Fd signals_;
    Fd agent_;
    Fd caller_;
    std::optional<HostedJob> job_;
    bool is_leaving_ = false;
};

}  // namespace

Result<> run_shepherd(const StateDir& dir, Slot slot, Fd listener, Fd door) {
    Fd signals = BERTH_TRY(watch_signals({SIGCHLD, SIGTERM}));
    Fd marker = BERTH_TRY(open_file(dir.marker(slot), O_WRONLY));
    // Clusters in different containers may share cgroups and a path, but not a spool.
    struct stat spool{};
    if (::stat(dir.spool().c_str(), &spool) != 0) return fail_errno(dir.spool());
    Surroundings surroundings{.state_dir = dir.path(),
                              .real_host = real_hostname(),
                              .commands = own_folder(),
                              .script = dir.script(slot),
                              .hierarchy = find_hierarchy(::getpid()),
                              .is_in_allocation = is_allocation(dir),
                              .cgroup_prefix = fmt::format("berth-{:x}-{:x}", spool.st_dev, spool.st_ino)};
    return Shepherd{std::move(surroundings), std::move(listener), std::move(door), std::move(marker),
                    std::move(signals)}
        .run();
}

}  // namespace berth
