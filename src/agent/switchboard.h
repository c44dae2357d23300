/// Joins a command's connection to the shepherd of the job that it asks for, through that host's agent if it is
/// elsewhere, and reads nothing of what then passes.
#pragma once

#include <map>

#include "agent/allowances.h"
#include "agent/foreman.h"
#include "agent/membership.h"
#include "net/gate.h"

namespace berth {

inline constexpr std::size_t max_attach_bytes = 1024;

class Switchboard {
public:
    /// `membership` is null unless the cluster is one of real hosts.
    Switchboard(Loop& loop, StateDir dir, const Foreman& foreman, const Membership* membership);

    struct Caller {
        Opened opened;
        std::shared_ptr<Allowances::Seat> seat;
    };

    /// The shepherd decides whether `uid` may attach.
    void put_through(Caller caller, Uid uid, const proto::Attach& attach);

    /// Follows the membership: cuts off the hosts that are revoked, and listens where the others will call.
    Result<> refresh();
    /// Where it listens, if the kernel chose.
    std::optional<std::uint16_t> chosen_port() const { return chosen_port_; }

private:
    struct Line {
        std::shared_ptr<Allowances::Seat> seat;  // Of a caller on this host.
        std::optional<MemberId> peer;            // The other host, if there is one.
        std::optional<Call> call;
        std::optional<Splice> splice;
    };
    enum class LineId : std::uint64_t {};

    Verdict<Attempt> job_for(const proto::Attach::Login& login, Uid caller) const;
    void call(Caller caller, const proto::Knock& knock, const Membership::Route& route);
    void answer(Visitor visitor);
    Verdict<> vet(const Visitor& visitor) const;
    Verdict<Opened> open_door(const proto::Knock& knock);
    LineId new_line(std::shared_ptr<Allowances::Seat> seat, std::optional<MemberId> peer = {});
    void join(LineId id, Opened one, Opened other);

    Loop& loop_;
    StateDir dir_;
    const Foreman& foreman_;
    const Membership* membership_;
    std::optional<Workers> resolver_;
    std::map<LineId, Line> lines_;
    std::uint64_t last_line_ = 0;
    std::optional<std::uint16_t> port_;
    std::optional<std::uint16_t> chosen_port_;
    std::optional<Gate> gate_;
};

}  // namespace berth
