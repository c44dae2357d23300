#include "agent/agent.h"

#include <unistd.h>

#include <csignal>

#include "agent/foreman.h"
#include "agent/host.h"
#include "agent/relay.h"
#include "agent/spool.h"
#include "api/unix_socket.h"
#include "base/text.h"
#include "net/log.h"

namespace berth {
namespace {

constexpr auto between_calls = 20ms;
constexpr auto between_hires = 1s;

class Agent {
public:
    Agent(Loop& loop, const StateDir& dir, Spool spool, Fd listener)
        : loop_{loop},
          dir_{dir},
          spool_{std::move(spool)},
          foreman_{spool_.name(), spool_.slots()},
          switchboard_{loop, dir, foreman_},
          relay_{loop, std::move(listener), switchboard_},
          names_{dir},
          redial_{loop},
          rehire_{loop},
          chores_{loop} {
        for (const Slot slot : spool_.slots()) attach(slot, spool_.connect(slot));
        carry_out();
        call_controller();
        schedule_chores();
    }

private:
    void call_controller() {
        auto socket = foreman_.knows_all() ? connect_unix(dir_.controller_socket()) : Fd{};
        if (!socket || !*socket) return redial_.set(between_calls, [this] { call_controller(); });
        Connection::Handlers handlers{
            .received = [this](std::string_view body) { return hear_controller(body); },
            .closed =
                [this] {
                    log::warn("lost the controller");
                    relay_.use(nullptr);
                    controller_.reset();
                    redial_.set(between_calls, [this] { call_controller(); });
                },
        };
        controller_.emplace(loop_, std::move(*socket), max_frame, std::move(handlers));
        foreman_.greet_controller(measure_host(started_));
        carry_out();
        relay_.use(&*controller_);
    }

    bool hear_controller(std::string_view body) {
        proto::ToAgent message;
        if (!parse_message(body, message)) return false;
        if (message.has_answer()) {
            relay_.deliver(message.answer());
        } else if (message.has_welcome()) {
            log::info("serving " + counted(message.welcome().nodes_size(), "node"));
            if (const auto named = names_.set(message.welcome()); !named) log::warn(named.error().message);
            foreman_.keep_spares();
            const Duration interval = std::max(1s, Duration{message.welcome().report_interval()});
            if (std::exchange(between_reports_, interval) != interval) schedule_chores();
        } else {
            foreman_.controller_spoke(std::move(message));
        }
        carry_out();
        return true;
    }

    void attach(Slot slot, Result<Fd> socket) {
        if (!socket) return foreman_.shepherd_gone(wall_clock(), slot, spool_.bury(slot));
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
                    foreman_.shepherd_gone(wall_clock(), slot, spool_.bury(slot));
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
        for (const Slot slot : orders.hires) hire(slot, orders);
        for (const auto& [slot, order] : orders.to_shepherds) {
            if (const auto shepherd = shepherds_.find(slot); shepherd != shepherds_.end()) shepherd->second.send(order);
        }
        for (const Slot slot : orders.dismissals) {
            shepherds_.erase(slot);
            spool_.clear(slot);
        }
        if (controller_) {
            for (const proto::FromAgent& message : orders.to_controller) controller_->send(message);
        }
        // A hire that failed has left more to do.
        if (!orders.hires.empty()) carry_out();
    }

    void schedule_chores() {
        chores_.set(between_reports_, [this] {
            schedule_chores();
            if (!controller_) return;
            proto::FromAgent message;
            *message.mutable_report() = measure_host(started_);
            controller_->send(message);
            foreman_.keep_spares();
            carry_out();
        });
    }

    Loop& loop_;
    StateDir dir_;
    Time started_ = wall_clock();
    Spool spool_;
    Foreman foreman_;
    std::map<Slot, Connection> shepherds_;
    std::optional<Connection> controller_;
    Duration between_reports_ = 5s;
    Switchboard switchboard_;
    Relay relay_;
    EmulatedNames names_;
    Timer redial_;
    Timer rehire_;
    Timer chores_;
};

}  // namespace

Result<> run_agent(const StateDir& dir, const std::function<void()>& ready) {
    // A shepherd's end is seen on its socket, so the kernel may reap it.
    std::signal(SIGCHLD, SIG_IGN);
    Spool spool = BERTH_TRY(Spool::open(dir));
    Fd listener = BERTH_TRY(listen_unix(dir.client_socket(), ::geteuid() == 0 ? 0666 : 0600));
    Loop loop;
    Agent agent{loop, dir, std::move(spool), std::move(listener)};
    ready();
    loop.run();
    return {};
}

}  // namespace berth
