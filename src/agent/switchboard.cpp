#include "agent/switchboard.h"

#include "api/link.h"
#include "api/ports.h"
#include "api/unix_socket.h"

namespace berth {
namespace {

constexpr int resolver_threads = 4;

/// The caller has been sent nothing yet, so its socket takes all of this at once.
void turn_away(const Opened& caller, const Refusal& refusal) { caller.socket->write(refusal_segment(refusal)); }

}  // namespace

Switchboard::Switchboard(Loop& loop, StateDir dir, const Foreman& foreman, const Membership* membership)
    : loop_{loop}, dir_{std::move(dir)}, foreman_{foreman}, membership_{membership} {}

void Switchboard::put_through(Caller caller, Uid uid, const proto::Attach& attach) {
    proto::Knock knock;
    knock.set_uid(std::to_underlying(uid));
    *knock.mutable_attach() = attach;
    if (attach.has_login()) {
        const Verdict<Attempt> job = job_for(attach.login(), uid);
        if (!job) return turn_away(caller.opened, job.error());
        job->to(*knock.mutable_attach()->mutable_attempt());
    }
    const auto route =
        membership_ != nullptr && !attach.has_login() ? membership_->route_to(attach.node()) : std::nullopt;
    if (route && route->host != membership_->badge().host) return call(std::move(caller), knock, *route);

    Verdict<Opened> door = open_door(knock);
    door ? join(new_line(caller.seat), std::move(caller.opened), std::move(*door))
         : turn_away(caller.opened, door.error());
}

Result<> Switchboard::refresh() {
    if (membership_ == nullptr) return {};
    std::erase_if(lines_,
                  [&](const auto& line) { return line.second.peer && membership_->is_revoked(*line.second.peer); });
    if (std::exchange(port_, membership_->own_port()) != port_) gate_.reset();
    if (gate_ || !port_) return {};
    Fd listener = BERTH_TRY(listen_tcp(*port_));
    if (port_ == 0) chosen_port_ = BERTH_TRY(port_of(listener));
    gate_.emplace(loop_, std::move(listener), membership_->tls(),
                  [this](Visitor visitor) { answer(std::move(visitor)); });
    return {};
}

Verdict<Attempt> Switchboard::job_for(const proto::Attach::Login& login, Uid caller) const {
    if (caller != Uid::Root) return refuse(Denial::AccessDenied, "only root admits logins");
    const std::vector<Attempt> attempts = foreman_.attempts_of(Uid{login.uid()});
    if (login.skip() >= attempts.size()) return refuse(Denial::InvalidJobId);
    return attempts[login.skip()];
}

void Switchboard::call(Caller caller, const proto::Knock& knock, const Membership::Route& route) {
    if (route.agent.port == 0)
        return turn_away(caller.opened, {Denial::NotYet, route.host + " has not said where it listens"});
    const LineId id = new_line(caller.seat);
    const auto vet_callee = [this, id, host = route.host](const Badge& peer) -> Result<> {
        if (peer.host != host || peer.clearance == Clearance::Controller) return fail("it is not the agent of " + host);
        if (membership_->is_revoked(peer.member)) return fail(host + " has been revoked");
        lines_.at(id).peer = peer.member;
        return {};
    };
    Call::Wish wish{route.agent, membership_->tls(), vet_callee};
    *wish.opening.mutable_knock() = knock;
    if (!resolver_) resolver_.emplace(loop_, resolver_threads);
    lines_.at(id).call.emplace(loop_, *resolver_, std::move(wish),
                               [this, id, opened = std::move(caller.opened)](Verdict<Call::Admitted> callee) mutable {
                                   if (callee) return join(id, std::move(opened), {std::move(callee->socket)});
                                   turn_away(opened, callee.error());
                                   lines_.erase(id);
                               });
}

void Switchboard::answer(Visitor visitor) {
    if (const Verdict<> vetted = vet(visitor); !vetted) return gate_->turn_away(visitor, vetted.error());
    Verdict<Opened> door = open_door(visitor.opening.knock());
    if (!door) return gate_->turn_away(visitor, door.error());
    visitor.socket->send_greeting(proto::Admission{});
    join(new_line(nullptr, visitor.badge->member), {std::move(visitor.socket)}, std::move(*door));
}

Verdict<> Switchboard::vet(const Visitor& visitor) const {
    if (!visitor.badge) return refuse(Denial::AccessDenied, "only a host with a certificate may call an agent");
    const Badge& peer = *visitor.badge;
    if (membership_->is_revoked(peer.member)) return refuse(Denial::AccessDenied, peer.host + " has been revoked");
    if (!visitor.opening.has_knock()) return refuse(Denial::BadRequest, "this is an agent, not the controller");
    if (visitor.opening.knock().attach().has_login())
        return refuse(Denial::AccessDenied, "a host admits its own logins");
    if (Uid{visitor.opening.knock().uid()} == Uid::Root && peer.clearance != Clearance::Admin)
        return refuse(Denial::AccessDenied, peer.host + " may not speak for root; use an admin host");
    return {};
}

Verdict<Opened> Switchboard::open_door(const proto::Knock& knock) {
    const std::optional<Slot> slot = foreman_.slot_of(Attempt::from(knock.attach().attempt()));
    if (!slot) return refuse(Denial::NotYet, "the job is not running on that node");
    Result<Fd> socket = connect_unix_at_once(dir_.door(*slot));
    if (!socket) return refuse(Denial::NotYet, socket.error().message);
    Opened door{std::make_unique<Socket>(loop_, std::move(*socket))};
    std::string frame;
    append_frame(frame, knock);
    if (door.socket->write(frame) != frame.size()) return refuse(Denial::NotYet, "the job's shepherd does not listen");
    return door;
}

Switchboard::LineId Switchboard::new_line(std::shared_ptr<Allowances::Seat> seat, std::optional<MemberId> peer) {
    const LineId id{++last_line_};
    lines_[id].peer = peer;
    lines_[id].seat = std::move(seat);
    return id;
}

void Switchboard::join(LineId id, Opened one, Opened other) {
    Line& line = lines_.at(id);
    line.call.reset();
    line.splice.emplace(std::move(one), std::move(other), [this, id] { lines_.erase(id); });
}

}  // namespace berth
