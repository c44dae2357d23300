#include "agent/foreman.h"

#include <ranges>

#include "api/convert.h"

namespace berth {
namespace {

constexpr std::size_t spares = 2;

Ending loss_of_shepherd(Time now, Blame blame) {
    if (blame == Blame::Node)
        return {.time = now, .outcome = JobState::NodeFail, .explanation = "its shepherd was killed"};
    return {.time = now,
            .outcome = JobState::Failed,
            .exit = {.code = 1},
            .explanation = "the process that watched over it, berth-shepherd, died"};
}

}  // namespace

Foreman::Foreman(std::uint64_t spool, std::span<const Slot> found, Epoch epoch)
    : spool_{spool}, epoch_{epoch}, unheard_{found.size()} {
    for (const Slot slot : found) {
        posts_[slot] = {.is_heard = false, .is_reusable = false};
        last_slot_ = std::max(last_slot_, std::to_underlying(slot));
    }
}

void Foreman::greet_controller(const proto::HostReport& report) {
    backlog_.clear();  // The controller sends again what is not listed.
    proto::Hello& hello = *orders_.to_controller.emplace_back().mutable_hello();
    hello.set_spool(spool_);
    declare_protocol(hello);
    *hello.mutable_report() = report;
    for (const auto& [attempt, slot] : attempts_) attempt.to(*hello.add_attempts());
    for (const auto& [slot, post] : posts_) {
        if (post.end) report_end(post);
    }
}

// One that does not know that it is deposed would launch again what has since run, and stop what has since started.
Result<> Foreman::vet_controller(const proto::Welcome& welcome) {
    BERTH_TRY(check_protocol(welcome));
    if (!welcome.has_epoch()) return {};
    const Epoch epoch{welcome.epoch()};
    if (epoch < epoch_) return fail("another has taken the lead since it did");
    if (std::exchange(epoch_, epoch) != epoch) orders_.epoch = epoch;
    return {};
}

void Foreman::controller_spoke(proto::ToAgent message) {
    if (message.has_launch()) {
        launch(std::move(*message.mutable_launch()));
    } else if (message.has_forget()) {
        forget(Attempt::from(message.forget()));
    } else if (message.has_control() && !control_backlog(message.control())) {
        if (auto* const order = order_for(message.control().attempt())) *order->mutable_control() = message.control();
    } else if (message.has_signal()) {
        if (auto* const order = order_for(message.signal().attempt())) *order->mutable_signal() = message.signal();
    } else if (message.has_step()) {
        const auto waiting = backlog_.find(Attempt::from(message.step().attempt()));
        if (waiting != backlog_.end()) waiting->second.steps.push_back(message.step());
        if (auto* const order = order_for(message.step().attempt())) *order->mutable_step() = message.step();
    }
}

void Foreman::shepherd_spoke(Slot slot, const proto::Marker& marker) {
    Post& post = posts_.at(slot);
    const Attempt attempt = Attempt::from(marker.attempt());
    if (!std::exchange(post.is_heard, true)) {
        --unheard_;
        if (marker.has_attempt()) attempts_[post.attempt.emplace(attempt)] = slot;
        if (marker.has_owner()) post.owner = Uid{marker.owner()};
    }
    if (post.attempt != attempt || post.end) return;
    if (marker.has_ending()) {
        post.end = marker;
        // It may still have a process that it could not kill.
        if (!marker.fault().empty()) post.is_reusable = false;
        report_end(post);
    } else if (!marker.steps().empty()) {
        // Not kept: a new controller sends each unfinished step again, and the shepherd answers again.
        proto::StepsEnded& ended = *orders_.to_controller.emplace_back().mutable_steps_ended();
        *ended.mutable_attempt() = marker.attempt();
        *ended.mutable_ends() = marker.steps();
    }
}

void Foreman::shepherd_gone(Time now, Slot slot, const proto::Marker& marker, Blame blame) {
    shepherd_spoke(slot, marker);
    Post& post = posts_.at(slot);
    post.is_reusable = false;
    if (!post.attempt) return dismiss(slot);
    if (post.end) return;
    encode(loss_of_shepherd(now, blame), *post.end.emplace().mutable_ending());
    report_end(post);
}

void Foreman::hire_failed(Slot slot, const Orders& orders) {
    can_hire_ = false;
    if (const auto attempt = posts_.at(slot).attempt) {
        attempts_.erase(*attempt);
        for (const auto& [to, order] : orders.to_shepherds) {
            if (to == slot && order.has_launch()) backlog_[*attempt].launch = order.launch();
            if (to == slot && order.has_step()) backlog_[*attempt].steps.push_back(order.step());
        }
        // Last, since a stop takes the attempt out of the backlog.
        for (const auto& [to, order] : orders.to_shepherds) {
            if (to == slot && order.has_control()) control_backlog(order.control());
        }
    }
    dismiss(slot);
}

void Foreman::hire_again() {
    can_hire_ = true;
    dispatch();
}

void Foreman::keep_spares() {
    while (idle_.size() > spares) dismiss(idle_.front());
    while (can_hire_ && idle_.size() < spares) idle_.push_back(hire());
}

std::optional<Slot> Foreman::slot_of(Attempt attempt) const {
    const auto slot = attempts_.find(attempt);
    return slot == attempts_.end() || posts_.at(slot->second).end ? std::nullopt : std::optional{slot->second};
}

std::vector<Attempt> Foreman::attempts_of(Uid owner) const {
    std::vector<Attempt> found;
    for (const auto& [attempt, slot] : attempts_ | std::views::reverse) {
        if (posts_.at(slot).owner == owner && !posts_.at(slot).end) found.push_back(attempt);
    }
    return found;
}

Slot Foreman::hire() {
    const Slot slot{++last_slot_};
    posts_[slot];
    orders_.hires.push_back(slot);
    return slot;
}

void Foreman::dismiss(Slot slot) {
    std::erase(idle_, slot);
    posts_.erase(slot);
    orders_.dismissals.push_back(slot);
}

void Foreman::launch(proto::Launch launch) {
    if (launch.has_payload()) {
        last_payload_ = launch.payload();
    } else if (launch.runs_script()) {
        *launch.mutable_payload() = last_payload_;
    }
    for (const proto::Fittings& fittings : fittings_) *launch.add_fittings() = fittings;
    const Attempt attempt = Attempt::from(launch.control().attempt());
    if (!attempts_.contains(attempt)) backlog_[attempt] = {std::move(launch)};
    dispatch();
}

void Foreman::dispatch() {
    while (!backlog_.empty() && (can_hire_ || !idle_.empty())) {
        if (idle_.empty()) idle_.push_back(hire());
        const Slot slot = idle_.back();
        idle_.pop_back();
        auto next = backlog_.extract(backlog_.begin());
        attempts_[next.key()] = slot;
        posts_.at(slot).attempt = next.key();
        for (const std::string& bytes : next.mapped().launch.job().specs()) {
            const Packed spec{bytes, unpacker<JobSpec>()};
            posts_.at(slot).owner = spec->owner.uid;
        }
        *orders_.to_shepherds.emplace_back(slot, proto::ToShepherd{}).second.mutable_launch() =
            std::move(next.mapped().launch);
        for (const proto::StepOrder& step : next.mapped().steps) *order_for(step.attempt())->mutable_step() = step;
    }
}

/// Returns whether the attempt was there. One that is stopped before it starts is over at once.
bool Foreman::control_backlog(const proto::Control& control) {
    const auto waiting = backlog_.find(Attempt::from(control.attempt()));
    if (waiting == backlog_.end()) return false;
    *waiting->second.launch.mutable_control() = control;
    if (control.has_stop()) report_end({.attempt = backlog_.extract(waiting).key(), .end = proto::Marker{}});
    return true;
}

proto::ToShepherd* Foreman::order_for(const proto::Attempt& attempt) {
    const auto slot = attempts_.find(Attempt::from(attempt));
    if (slot == attempts_.end() || posts_.at(slot->second).end) return nullptr;
    return &orders_.to_shepherds.emplace_back(slot->second, proto::ToShepherd{}).second;
}

void Foreman::forget(Attempt attempt) {
    const auto known = attempts_.find(attempt);
    if (known == attempts_.end() || !posts_.at(known->second).end) return;
    const Slot slot = attempts_.extract(known).mapped();
    if (!posts_.at(slot).is_reusable) return dismiss(slot);
    posts_.at(slot) = {};
    idle_.push_back(slot);
    dispatch();
}

void Foreman::report_end(const Post& post) {
    proto::Ended& ended = *orders_.to_controller.emplace_back().mutable_ended();
    post.attempt->to(*ended.mutable_attempt());
    *ended.mutable_ending() = post.end->ending();
    *ended.mutable_steps() = post.end->steps();
    ended.set_fault(post.end->fault());
}

}  // namespace berth
