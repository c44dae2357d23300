/// A host's shepherds, their jobs' processes and their markers: all that outlives its agent.
#pragma once

#include "api/state_dir.h"
#include "faults/witness.h"

namespace berth::faults {

class Spool {
public:
    /// An agent's end of its connection to a shepherd.
    struct Caller {
        Process process;
        std::function<void(const proto::Marker&)> spoke;
        Action closed;
    };

    Spool(std::string host, World& world, Witness& witness);
    Spool(const Spool&) = delete;

    std::uint64_t name() const { return name_; }
    std::vector<Slot> slots() const;
    proto::Marker marker(Slot slot) const { return shepherds_.at(slot)->writes.back(); }

    void hire(Slot slot, Caller caller);
    void connect(Slot slot, Caller caller);
    void send(Slot slot, const proto::ToShepherd& order);
    void disconnect(Slot slot);
    /// Deletes its files.
    void clear(Slot slot) { shepherds_.erase(slot); }

    void kill_any();
    void reboot();

    Duration clock_error{};

private:
    struct Hosted {
        Attempt attempt;
        std::optional<Time> deadline;
        bool is_stopping = false;
    };

    struct Shepherd {
        Process process = std::make_shared<Life>();
        bool was_killed = false;
        std::vector<proto::Marker> writes{1};  // To its marker. None is synced, so a crash may leave any.
        std::optional<Attempt> given;          // Sent to it, and not over.
        std::optional<Hosted> job;
        std::optional<Caller> agent;
        Lane inbox;
        Lane outbox;
    };
    using Handle = std::shared_ptr<Shepherd>;

    void launch(const Handle& shepherd, const proto::Launch& launch);
    void obey(const Handle& shepherd, const proto::Control& control);
    void watch_deadline(const Handle& shepherd, Attempt attempt);
    void stop(const Handle& shepherd, JobState outcome);
    void end(const Handle& shepherd, JobState outcome, ExitStatus exit);
    void keep(Shepherd& shepherd, const proto::Marker& marker);
    void tell(Shepherd& shepherd, const proto::Marker& marker);
    void leave(Shepherd& shepherd);

    std::string host_;
    World& world_;
    Witness& witness_;
    std::uint64_t name_ = 1;
    std::map<Slot, Handle> shepherds_;
};

}  // namespace berth::faults
