/// How the controllers of a shared store choose the one that leads. No two clocks are compared: the leader counts
/// beats in the store, and a standby takes over when it has seen that count stand still for a whole lease.
#pragma once

#include <chrono>
#include <optional>

#include "api/protocol.h"
#include "store/database.h"

namespace berth {

class Election {
public:
    using Clock = std::chrono::steady_clock;

    static constexpr auto lease = 3s;

    /// No two controllers that run at once may have the same name.
    static Result<Election> enter(const std::string& url, std::string candidate);

    /// Looks once, and takes the lead if it is free. From then on no earlier epoch can commit.
    Result<std::optional<Epoch>> stand(Clock::time_point now);
    /// As of the last look.
    const std::string& leader() const { return seen_.holder; }

    /// Returns whether the epoch is still the store's.
    Result<bool> beat(Epoch epoch);
    /// Whether another candidate has looked of late, and so would take over.
    Result<bool> has_rival();
    /// Lets another take over at once.
    Result<> resign(Epoch epoch);

private:
    struct Reign {
        Epoch epoch = Epoch::None;
        std::int64_t beats = 0;
        std::string holder;

        bool operator==(const Reign&) const = default;
    };

    Election(std::unique_ptr<Database> database, std::string candidate)
        : database_{std::move(database)}, candidate_{std::move(candidate)} {}

    Result<Reign> read();
    Result<std::optional<Epoch>> take_over();

    std::unique_ptr<Database> database_;
    std::string candidate_;
    Reign seen_;
    std::optional<Clock::time_point> still_since_;
};

}  // namespace berth
