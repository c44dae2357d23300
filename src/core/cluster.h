/// The controller's state machine. It is told the time and what has happened, and says what to store
/// and what to send. It reads no clock, socket, file or user database.
#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "core/effects.h"
#include "core/state.h"

namespace berth {

/// Comes before all that the agent says.
struct AgentArrived {
    AgentId agent{};
    Peer peer;
};

struct AgentSpoke {
    AgentId agent{};
    proto::FromAgent message;
};

struct AgentLost {
    AgentId agent{};
};

/// The answer to a `Recall`.
struct Recalled {
    Channel channel;
    Pasts pasts;
};

/// The answer to one of `Effects::reconfigurations`.
struct Reconfigured {
    Channel channel;
    Result<Site> site;
};

/// The store has run short of room, or has enough again.
struct StoreMeasured {
    Result<> room;
};

/// Has it do another few milliseconds of the work that it is behind with. `settle` does so too.
struct Proceed {};

using Event = std::variant<AgentArrived, AgentSpoke, AgentLost, Recalled, Reconfigured, StoreMeasured, Proceed>;

class Desk;

class Cluster {
public:
    Cluster(Time now, Installation installation, Site site, Snapshot snapshot);
    Cluster(const Cluster&) = delete;
    ~Cluster();

    void apply(Time now, Event event);

    /// Starts the jobs that can start, and gives up all that has piled up since the last call. The
    /// more events come between two calls, the less each costs.
    Effects settle(Time now);

    /// Whether it has put off work, so as to hold nothing up for long.
    bool is_behind() const;

    /// When `settle` is next due if no event comes. That is at once if it is behind.
    std::optional<Time> next_due() const;

    const State& state() const { return state_; }

private:
    void handle(Proceed event);
    void handle(const AgentArrived& event);
    void handle(const AgentSpoke& event);
    void handle(const AgentLost& event);
    void handle(Recalled& event);
    void handle(Reconfigured& event);
    void handle(const StoreMeasured& event);

    State state_;
    std::unique_ptr<Desk> desk_;
    bool has_more_to_start_ = false;
};

}  // namespace berth
