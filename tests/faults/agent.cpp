#include "faults/agent.h"

#include "api/convert.h"

namespace berth::faults {
namespace {

constexpr Moment between_reports = 5s;
constexpr Moment between_hires = 1s;
constexpr Moment longest_redial = 600ms;

}  // namespace

Agent::Agent(std::string host, World& world, Network& network, Witness& witness)
    : host_{std::move(host)}, world_{world}, network_{network}, spool_{host_, world, witness} {
    stop(0s);
}

void Agent::relay(const Identity& caller, const proto::Request& request, Replied replied) {
    if (!controller_) return turn_away(std::move(replied), Denial::Unavailable);
    channels_[++last_channel_] = std::move(replied);
    world_.trace(host_, "relays it as request {}", last_channel_);
    proto::FromAgent message;
    proto::Relayed& relayed = *message.mutable_relayed();
    relayed.set_channel(last_channel_);
    encode(caller, *relayed.mutable_caller());
    relayed.set_request(request.SerializeAsString());
    tell_controller(message);
}

void Agent::crash() {
    if (!foreman_) return;
    world_.note(host_, "agent crashes");
    if (controller_ && world_.one_in(2)) network_.sever(*controller_);
    stop(world_.up_to(world_.one_in(6) ? 30s : 4s));
}

void Agent::reboot() {
    world_.note(host_, "host reboots");
    if (controller_) network_.sever(*controller_);
    if (foreman_) stop(world_.up_to(world_.one_in(3) ? 30s : 4s));
    spool_.reboot();
}

void Agent::set_clock(Duration error) {
    if (std::exchange(spool_.clock_error, error) != error)
        world_.trace(host_, "* its clock is {} s out", error.count());
}

void Agent::start() {
    world_.trace(host_, "agent starts");
    process_ = std::make_shared<Life>();
    foreman_.emplace(spool_.name(), spool_.slots(), kept_epoch_);
    has_dialled_ = has_nodes_ = false;
    for (const Slot slot : spool_.slots()) spool_.connect(slot, attach(slot));
    do_chores();
}

void Agent::stop(Moment length) {
    if (controller_) leave_controller();
    for (const Slot slot : std::exchange(attached_, {})) spool_.disconnect(slot);
    if (process_) process_->is_over = true;
    foreman_.reset();
    world_.after(length, [this] { start(); });
}

void Agent::do_chores() {
    world_.after(between_reports, process_, [this] { do_chores(); });
    proto::FromAgent message;
    message.mutable_report();
    tell_controller(message);
    if (controller_ && has_nodes_) foreman_->keep_spares();
    carry_out();
}

void Agent::dial() {
    controller_ = network_.dial(host_, {process_, [this](const std::string& bytes) { hear_controller(bytes); },
                                        [this] { leave_controller(); }});
    if (!controller_) return world_.after(world_.up_to(longest_redial), process_, [this] { dial(); });
    foreman_->greet_controller({});
    carry_out();
}

void Agent::hear_controller(const std::string& bytes) {
    proto::ToAgent message;
    message.ParseFromString(bytes);
    if (message.has_launch())
        world_.trace(host_, "< launch {}", label(Attempt::from(message.launch().control().attempt())));
    if (message.control().has_stop())
        world_.trace(host_, "< stop {}", label(Attempt::from(message.control().attempt())));
    if (message.has_forget()) world_.trace(host_, "< forget {}", label(Attempt::from(message.forget())));

    if (message.has_answer()) {
        take_answer(message.answer());
    } else if (message.has_welcome()) {
        take_welcome(message.welcome());
    } else {
        foreman_->controller_spoke(std::move(message));
    }
    carry_out();
}

void Agent::take_welcome(const proto::Welcome& welcome) {
    world_.trace(host_, "< welcome, in epoch {}", welcome.epoch());
    if (!world_.has(Plant::EpochsIgnored) && !foreman_->vet_controller(welcome)) {
        world_.note(host_, "agent refuses a deposed leader");
        return leave_controller();
    }
    has_nodes_ = !welcome.nodes().empty();
    if (has_nodes_) foreman_->keep_spares();
    proto::FromAgent message;
    message.mutable_checkup();
    tell_controller(message);
}

void Agent::take_answer(const proto::Answer& answer) {
    auto channel = channels_.extract(answer.channel());
    if (!channel) return;
    proto::Reply reply;
    reply.ParseFromString(answer.reply());
    world_.after(1ms, [replied = std::move(channel.mapped()), reply] { replied(reply); });
}

void Agent::tell_controller(const proto::FromAgent& message) {
    if (controller_) network_.send(*controller_, message.SerializeAsString());
}

void Agent::leave_controller() {
    world_.trace(host_, "leaves the controller");
    network_.close(*std::exchange(controller_, std::nullopt));
    for (auto& [channel, replied] : std::exchange(channels_, {})) turn_away(std::move(replied), Denial::Interrupted);
    world_.after(world_.up_to(longest_redial), process_, [this] { dial(); });
}

void Agent::turn_away(Replied replied, Denial denial) {
    world_.after(1ms, [replied = std::move(replied), denial] { replied(refusal_reply({denial})); });
}

Spool::Caller Agent::attach(Slot slot) {
    attached_.insert(slot);
    const auto spoke = [this, slot](const proto::Marker& marker) {
        if (!attached_.contains(slot)) return;
        foreman_->shepherd_spoke(slot, marker);
        carry_out();
    };
    const auto closed = [this, slot] {
        if (attached_.erase(slot) == 0) return;
        foreman_->shepherd_gone(world_.clock(spool_.clock_error), slot, spool_.marker(slot));
        carry_out();
    };
    return {process_, spoke, closed};
}

void Agent::hire(Slot slot, const Orders& orders) {
    if (!world_.strikes(10)) return spool_.hire(slot, attach(slot));
    world_.note(host_, "shepherd cannot be started");
    foreman_->hire_failed(slot, orders);
    world_.after(between_hires, process_, [this] {
        foreman_->hire_again();
        carry_out();
    });
}

void Agent::carry_out() {
    const Orders orders = foreman_->take_orders();
    if (orders.epoch) kept_epoch_ = *orders.epoch;
    for (const Slot slot : orders.hires) hire(slot, orders);
    for (const auto& [slot, order] : orders.to_shepherds) {
        if (crashes_here()) return;
        if (attached_.contains(slot)) spool_.send(slot, order);
    }
    for (const Slot slot : orders.dismissals) {
        if (crashes_here()) return;
        if (attached_.erase(slot) > 0) spool_.disconnect(slot);
        spool_.clear(slot);
    }
    for (const proto::FromAgent& message : orders.to_controller) {
        if (crashes_here()) return;
        tell_controller(message);
    }
    if (!orders.hires.empty()) return carry_out();
    if (foreman_->knows_all() && !std::exchange(has_dialled_, true)) dial();
}

bool Agent::crashes_here() {
    if (world_.strikes(60)) crash();
    return !foreman_;
}

}  // namespace berth::faults
