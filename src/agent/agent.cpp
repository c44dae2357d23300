#include "agent/agent.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "agent/foreman.h"
#include "agent/host.h"
#include "agent/inspector.h"
#include "agent/relay.h"
#include "agent/sentry.h"
#include "agent/spool.h"
#include "agent/uplink.h"
#include "api/allocation_files.h"
#include "api/convert.h"
#include "api/pulse.h"
#include "api/unix_socket.h"
#include "base/text.h"
#include "contain/hierarchy.h"
#include "net/log.h"

namespace berth {
namespace {

constexpr auto between_hires = 1s;

/// A connection that is put through to a job takes two descriptors, and no user may have more than half.
Allowances::Limits limits_here() {
    rlimit descriptors{};
    ::getrlimit(RLIMIT_NOFILE, &descriptors);
    return {.connections = std::min<std::size_t>(Allowances::Limits{}.connections, descriptors.rlim_cur / 4)};
}

class Agent {
public:
    /// `membership` is null unless the cluster is one of real hosts.
    Agent(Loop& loop, const StateDir& dir, Spool spool, Fd listener, Membership* membership)
        : loop_{loop},
          membership_{membership},
          blame_{is_allocation(dir) ? Blame::Node : Blame::Job},
          spool_{std::move(spool)},
          foreman_{spool_.name(), spool_.slots(), spool_.epoch()},
          uplink_{loop,
                  dir,
                  membership,
                  {[this](std::unique_ptr<Socket> socket) { greet_controller(std::move(socket)); },
                   [this](const Refusal& refusal) { relay_.set_excuse(refusal); },
                   [this] { leave_controller("the controller has fallen silent", true); }}},
          allowances_{loop, limits_here()},
          switchboard_{loop, dir, foreman_, membership},
          relay_{loop, std::move(listener), switchboard_, allowances_},
          inspector_{loop,
                     dir,
                     {[this](std::vector<proto::Fittings> fittings) { take_fittings(std::move(fittings)); },
                      [this](const proto::Checkup& checkup) { send_checkup(checkup); },
                      [this](HealthScope scope) { return is_in(scope); }}},
          names_{dir},
          sentry_{loop, dir, [this](const proto::FromAgent& message) { tell_controller(message); }},
          rehire_{loop},
          chores_{loop} {
        for (const Slot slot : spool_.slots()) attach(slot, spool_.connect(slot));
        carry_out();
        follow_membership();
        schedule_chores();
    }

private:
    void greet_controller(std::unique_ptr<Socket> socket) {
        Connection::Handlers handlers{
            .received = [this](std::string_view body) { return hear_controller(body); },
            .closed = [this] { leave_controller("lost the controller", true); },
        };
        controller_.emplace(loop_, std::move(socket), max_frame, std::move(handlers));
        early_notices_.emplace();
        foreman_.greet_controller(measure_host(started_));
        carry_out();
        sentry_.report_again();
        relay_.use(&*controller_);
    }

    void leave_controller(const std::string& cause, bool was_of_use) {
        log::warn(cause);
        relay_.use(nullptr);
        if (!was_of_use) relay_.set_excuse({Denial::Unavailable, cause});
        controller_.reset();
        port_told_.reset();
        held_.clear();
        uplink_.redial(was_of_use);
    }

    bool hear_controller(std::string_view body) {
        proto::ToAgent message;
        if (!parse_message(body, message)) return false;
        uplink_.note_heard();
        if (message.has_answer()) {
            relay_.deliver(message.answer());
        } else if (message.has_welcome()) {
            take_welcome(message.welcome());
        } else if (message.has_roster()) {
            sentry_.take_roster(message.roster());
        } else if (message.has_offence_stored()) {
            sentry_.note_stored(message.offence_stored());
        } else if (message.has_trust() && membership_ != nullptr) {
            early_notices_ ? early_notices_->push_back(message.trust()) : take_notice(message.trust());
        } else if (inspector_.is_surveying()) {
            held_.push_back(std::move(message));
        } else {
            foreman_.controller_spoke(std::move(message));
        }
        carry_out();
        return true;
    }

    void take_notice(std::string_view notice) {
        if (const auto heard = membership_->hear(notice); !heard) log::error(heard.error().message);
        follow_membership();
        uplink_.take_pulse();
        pace_chores();
    }

    void take_welcome(const proto::Welcome& welcome) {
        if (const Result<> vetted = foreman_.vet_controller(welcome); !vetted)
            return leave_controller("the controller is not obeyed: " + vetted.error().message, false);
        for (const std::string& notice : std::exchange(early_notices_, {}).value_or(std::vector<std::string>{}))
            take_notice(notice);
        log::info("serving " + counted(welcome.nodes_size(), "node"));
        has_nodes_ = !welcome.nodes().empty();
        if (const auto named = names_.set(welcome); !named) log::warn(named.error().message);
        inspector_.configure(welcome);
        report_interval_ = std::max(1s, Duration{welcome.report_interval()});
        pace_chores();
        if (!has_nodes_) return;

        foreman_.keep_spares();
        Containment wanted = decoded<NodeRules>(welcome.rules()).containment;
        if (welcome.is_emulated()) wanted.cores = wanted.devices = false;
        const auto earlier = std::exchange(shortfall_, shortfall(find_hierarchy(::getpid()), wanted));
        if (shortfall_ && shortfall_ != earlier) log::warn(*shortfall_);
    }

    void take_fittings(std::vector<proto::Fittings> fittings) {
        foreman_.set_fittings(std::move(fittings));
        for (proto::ToAgent& message : std::exchange(held_, {})) foreman_.controller_spoke(std::move(message));
        carry_out();
    }

    void follow_membership() {
        const Result<> reachable = switchboard_.refresh();
        inspector_.set_host_fault(reachable ? "" : "The agent " + reachable.error().message);
        const std::optional<std::uint16_t> port = switchboard_.chosen_port();
        if (!controller_ || !port || std::exchange(port_told_, port) == port) return;
        proto::Renewal renewal;
        renewal.set_port(*port);
        proto::FromAgent message;
        message.set_trust(renewal.SerializeAsString());
        controller_->send(message);
    }

    bool is_in(HealthScope scope) const {
        return controller_ && (scope == HealthScope::Any || foreman_.is_busy() == (scope == HealthScope::Busy));
    }

    void bury(Slot slot) { foreman_.shepherd_gone(wall_clock(), slot, spool_.bury(slot), blame_); }

    void attach(Slot slot, Result<Fd> socket) {
        if (!socket) return bury(slot);
        Connection::Handlers handlers{
            .received =
                [this, slot](std::string_view body) {
                    proto::Marker marker;
                    if (!parse_message(body, marker)) return false;
                    foreman_.shepherd_spoke(slot, marker);
                    carry_out();
                    return true;
                },
            .closed =
                [this, slot] {
                    shepherds_.erase(slot);
                    bury(slot);
                    carry_out();
                },
        };
        shepherds_.try_emplace(slot, loop_, std::move(*socket), max_frame, std::move(handlers));
    }

    void hire(Slot slot, const Orders& orders) {
        Result<Fd> socket = spool_.hire(slot);
        if (socket) return attach(slot, std::move(socket));
        foreman_.hire_failed(slot, orders);
        rehire_.set(between_hires, [this, cause = socket.error().message] {
            log::warn("jobs wait for a shepherd: " + cause);
            foreman_.hire_again();
            carry_out();
        });
    }

    void carry_out() {
        const Orders orders = foreman_.take_orders();
        if (const Result<> kept = orders.epoch ? spool_.keep(*orders.epoch) : Result<>{}; !kept)
            log::error(kept.error().message);
        for (const Slot slot : orders.hires) hire(slot, orders);
        for (const auto& [slot, order] : orders.to_shepherds) {
            if (const auto shepherd = shepherds_.find(slot); shepherd != shepherds_.end()) shepherd->second.send(order);
        }
        for (const Slot slot : orders.dismissals) {
            shepherds_.erase(slot);
            spool_.clear(slot);
        }
        for (const proto::FromAgent& message : orders.to_controller) tell_controller(message);
        // A hire that failed has left more to do.
        if (!orders.hires.empty()) carry_out();
        if (foreman_.knows_all() && !std::exchange(has_dialled_, true)) uplink_.dial();
    }

    void send_checkup(const proto::Checkup& checkup) {
        proto::FromAgent message;
        *message.mutable_checkup() = checkup;
        tell_controller(message);
    }

    void tell_controller(const proto::FromAgent& message) {
        if (controller_) controller_->send(message);
    }

    void renew_if_due() {
        const auto renewal = membership_->renewal(wall_clock());
        if (!renewal) return log::error(renewal.error().message);
        if (!*renewal) return;
        proto::FromAgent message;
        message.set_trust(**renewal);
        controller_->send(message);
    }

    void pace_chores() {
        const Duration interval =
            uplink_.has_standbys() ? std::min(report_interval_, between_signs_of_life) : report_interval_;
        if (std::exchange(between_chores_, interval) != interval) schedule_chores();
    }

    void schedule_chores() {
        chores_.set(between_chores_, [this] {
            schedule_chores();
            follow_membership();
            if (!controller_) return;
            proto::FromAgent message;
            *message.mutable_report() = measure_host(started_);
            controller_->send(message);
            if (membership_ != nullptr) renew_if_due();
            if (has_nodes_) foreman_.keep_spares();
            carry_out();
        });
    }

    Loop& loop_;
    Membership* membership_;
    /// In an allocation, Slurm may kill a shepherd a moment before its agent, and the job is not to blame for that.
    Blame blame_;
    Time started_ = wall_clock();
    Spool spool_;
    Foreman foreman_;
    std::map<Slot, Connection> shepherds_;

    Uplink uplink_;
    bool has_dialled_ = false;
    std::optional<Connection> controller_;
    std::optional<std::uint16_t> port_told_;                 // To this controller.
    std::vector<proto::ToAgent> held_;                       // For the foreman, once the hardware is known.
    std::optional<std::vector<std::string>> early_notices_;  // Until the controller is known to be the latest.
    bool has_nodes_ = false;
    Duration report_interval_ = 5s;  // As the controller asks.
    Duration between_chores_ = report_interval_;
    std::optional<std::string> shortfall_;

    Allowances allowances_;
    Switchboard switchboard_;
    Relay relay_;
    Inspector inspector_;
    EmulatedNames names_;
    Sentry sentry_;
    Timer rehire_;
    Timer chores_;
};

Result<> serve(const StateDir& dir, Fd lifeline, const std::function<void()>& ready) {
    // A child's end is seen on its socket or pipe, so the kernel may reap it.
    std::signal(SIGCHLD, SIG_IGN);
    claim_hierarchy();
    std::optional<Membership> membership;
    if (TrustFiles{dir}.is_member()) membership = BERTH_TRY(Membership::load(dir));
    Spool spool = BERTH_TRY(Spool::open(dir));
    Fd listener = BERTH_TRY(listen_unix(dir.client_socket(), ::geteuid() == 0 ? 0666 : 0600));
    Loop loop;
    Agent agent{loop, dir, std::move(spool), std::move(listener), membership ? &*membership : nullptr};
    std::optional<Watch> watch;
    if (lifeline) watch.emplace(loop, std::move(lifeline)).when_readable([&] { loop.stop(); });
    ready();
    loop.run();
    return {};
}

}  // namespace

Result<> run_agent(const StateDir& dir, const std::function<void()>& ready) { return serve(dir, Fd{}, ready); }

Result<> run_agent_in_allocation(const StateDir& dir, Fd lifeline) {
    BERTH_TRY(serve(dir, std::move(lifeline), [] {}));
    // Slurm kills what is left of a step when its task ends, and the shepherds are still stopping their jobs.
    std::signal(SIGTERM, SIG_IGN);
    while (::wait(nullptr) >= 0 || errno == EINTR) continue;
    return {};
}

}  // namespace berth
