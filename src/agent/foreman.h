/// The agent's books: which shepherd has which attempt, and which ends the controller has yet to
/// store. Like the controller's state machine, it does no I/O.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "api/attempt.h"
#include "api/protocol.h"
#include "api/state_dir.h"
#include "base/time.h"
#include "proto/agent.pb.h"

namespace berth {

/// What the foreman asks of its shell, in this order.
struct Orders {
    std::optional<Epoch> epoch;  // To be kept for the next agent.
    std::vector<Slot> hires;
    std::vector<std::pair<Slot, proto::ToShepherd>> to_shepherds;
    std::vector<Slot> dismissals;  // The shepherd is let go, and its files are deleted.
    std::vector<proto::FromAgent> to_controller;
};

/// For the death of a shepherd.
enum class Blame : std::uint8_t { Job, Node };

class Foreman {
public:
    /// `found` and `epoch` are what an earlier agent left in the spool.
    Foreman(std::uint64_t spool, std::span<const Slot> found, Epoch epoch = Epoch::None);

    /// Whether each of those has been heard from or found dead. Until then no controller may be greeted.
    bool knows_all() const { return unheard_ == 0; }

    void greet_controller(const proto::HostReport& report);
    /// Fails if the controller must not be obeyed, and then nothing more of it may be heard.
    Result<> vet_controller(const proto::Welcome& welcome);
    void controller_spoke(proto::ToAgent message);

    void shepherd_spoke(Slot slot, const proto::Marker& marker);
    /// `marker` is what its file holds. If that has no ending for its job, the job fails, or loses its node.
    void shepherd_gone(Time now, Slot slot, const proto::Marker& marker, Blame blame = Blame::Job);

    /// The host is short of processes or descriptors. What `orders` had for the slot, if anything,
    /// waits with those after it for a shepherd to come free, or for `hire_again`.
    void hire_failed(Slot slot, const Orders& orders);
    void hire_again();

    /// Leaves just enough idle shepherds for the next jobs to start at once.
    void keep_spares();

    /// Where this host's real nodes have their CPUs and devices, for the launches that follow.
    void set_fittings(std::vector<proto::Fittings> fittings) { fittings_ = std::move(fittings); }

    /// The shepherd to knock at, if the attempt is running here.
    std::optional<Slot> slot_of(Attempt attempt) const;
    /// Those of a user that are running here, the newest job first.
    std::vector<Attempt> attempts_of(Uid owner) const;
    bool is_busy() const { return !attempts_.empty(); }

    Orders take_orders() { return std::exchange(orders_, {}); }

private:
    struct Post {
        bool is_heard = true;
        bool is_reusable = true;  // Its shepherd is alive, and this agent started it.
        std::optional<Attempt> attempt;
        std::optional<Uid> owner;
        std::optional<proto::Marker> end;
    };

    /// A launch that waits for a shepherd, and the steps that came for it meanwhile.
    struct Waiting {
        proto::Launch launch;
        std::vector<proto::StepOrder> steps;
    };

    Slot hire();
    void dismiss(Slot slot);
    void launch(proto::Launch launch);
    void dispatch();
    bool control_backlog(const proto::Control& control);
    proto::ToShepherd* order_for(const proto::Attempt& attempt);
    void forget(Attempt attempt);
    void report_end(const Post& post);

    std::uint64_t spool_;
    Epoch epoch_;
    std::map<Slot, Post> posts_;
    std::map<Attempt, Slot> attempts_;
    std::vector<Slot> idle_;  // The longest idle first.
    std::uint32_t last_slot_ = 0;
    std::size_t unheard_ = 0;
    std::map<Attempt, Waiting> backlog_;
    bool can_hire_ = true;
    proto::Payload last_payload_;
    std::vector<proto::Fittings> fittings_;
    Orders orders_;
};

}  // namespace berth
