#include "shepherd/shepherd.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "api/convert.h"
#include "api/framing.h"
#include "base/process.h"
#include "shepherd/batch_job.h"

namespace berth {
namespace {

class Shepherd {
public:
    Shepherd(const StateDir& dir, Slot slot, Fd listener, Fd marker, Fd signals)
        : surroundings_{.state_dir = dir.path(), .real_host = real_hostname(), .commands = own_folder()},
          script_path_{dir.script(slot)},
          listener_{std::move(listener)},
          marker_{std::move(marker)},
          signals_{std::move(signals)} {}

    Result<> run() {
        admit_agent();
        while (job_ || (agent_ && !is_leaving_)) {
            std::array<pollfd, 2> sources{
                {{agent_ ? agent_.get() : listener_.get(), POLLIN}, {signals_.get(), POLLIN}}};
            if (::poll(sources.data(), sources.size(), patience()) < 0 && errno != EINTR)
                return fail_errno("cannot wait");
            if (sources[1].revents != 0) take_signal();
            if (sources[0].revents != 0) {
                if (agent_) {
                    BERTH_TRY(hear_agent());
                } else {
                    admit_agent();
                }
            }
            if (const auto ending = job_ ? job_->tend() : std::nullopt) report(*ending);
        }
        return {};
    }

private:
    /// In milliseconds. Deadlines are on the wall clock, which may be set meanwhile, so no wait is long.
    int patience() const {
        const auto due = job_ ? job_->next_due() : std::nullopt;
        if (!due) return -1;
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(*due - std::chrono::system_clock::now());
        return static_cast<int>(std::clamp<std::chrono::milliseconds>(left, 0ms, 10s).count());
    }

    void admit_agent() {
        agent_ = Fd{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
        if (!job_) return;
        proto::Marker marker;
        job_->attempt().to(*marker.mutable_attempt());
        std::ignore = send_message(agent_.get(), marker);
    }

    Result<> hear_agent() {
        proto::ToShepherd order;
        std::string buffer;
        if (!receive_message(agent_.get(), order, buffer)) {
            agent_ = Fd{};
        } else if (order.has_launch() && !job_) {
            return launch(order.launch());
        } else if (order.has_control() && job_) {
            job_->obey(order.control());
        } else if (order.has_signal() && job_) {
            job_->signal(order.signal().number(), order.signal().to_descendants());
        }
        return {};
    }

    Result<> launch(const proto::Launch& launch) {
        proto::Marker marker;
        *marker.mutable_attempt() = launch.control().attempt();
        BERTH_TRY(keep(marker));
        surroundings_.cluster = launch.cluster();
        surroundings_.configuration = launch.configuration();
        job_.emplace(launch, surroundings_, script_path_);
        return {};
    }

    /// SIGTERM means that the host is going down.
    void take_signal() {
        signalfd_siginfo signal{};
        if (::read(signals_.get(), &signal, sizeof signal) != sizeof signal || signal.ssi_signo != SIGTERM) return;
        is_leaving_ = true;
        if (job_) job_->stop(JobState::NodeFail);
    }

    /// Either the file or the message is enough for an agent to learn of the end.
    void report(const Ending& ending) {
        proto::Marker marker;
        job_->attempt().to(*marker.mutable_attempt());
        encode(ending, *marker.mutable_ending());
        job_.reset();
        std::ignore = keep(marker);
        if (agent_) std::ignore = send_message(agent_.get(), marker);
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
    std::string script_path_;
    Fd listener_;
    Fd marker_;
    Fd signals_;
    Fd agent_;
    std::optional<BatchJob> job_;
    bool is_leaving_ = false;
};

}  // namespace

Result<> run_shepherd(const StateDir& dir, Slot slot, Fd listener) {
    if (::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) return fail_errno("cannot adopt orphans");
    sigset_t watched;
    ::sigemptyset(&watched);
    ::sigaddset(&watched, SIGCHLD);
    ::sigaddset(&watched, SIGTERM);
    ::sigprocmask(SIG_BLOCK, &watched, nullptr);
    Fd signals{::signalfd(-1, &watched, SFD_CLOEXEC)};
    if (!signals) return fail_errno("cannot watch for signals");
    Fd marker = BERTH_TRY(open_file(dir.marker(slot), O_WRONLY));
    return Shepherd{dir, slot, std::move(listener), std::move(marker), std::move(signals)}.run();
}

}  // namespace berth
