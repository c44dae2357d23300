/// Keeps the host's roster, runs the guard if that says so, and reports what it catches.
#pragma once

#include <functional>
#include <vector>

#include "api/state_dir.h"
#include "guard/warden.h"
#include "net/loop.h"
#include "proto/agent.pb.h"

namespace berth {

class Sentry {
public:
    /// Goes by the stored roster until a controller sends one. What it gives `report` may be lost.
    Sentry(Loop& loop, StateDir dir, std::function<void(const proto::FromAgent&)> report);

    void take_roster(const proto::Roster& message);
    void note_stored(std::uint64_t offence);
    void report_again() const;

private:
    void follow(Roster roster);
    bool is_on_duty() const;
    void patrol();
    void accuse(const guard::Arrest& arrest);
    Workers& started(std::optional<Workers>& workers);

    Loop& loop_;
    StateDir dir_;
    std::function<void(const proto::FromAgent&)> report_;
    Roster roster_;
    std::string stored_;
    std::vector<proto::FromAgent> unstored_;  // The oldest first.
    std::string last_fault_;

    std::optional<guard::Warden> warden_;  // While it patrols. Only its worker touches it during a round.
    Timer next_patrol_;
    std::optional<Workers> patroller_;
    std::optional<Workers> scribe_;
};

}  // namespace berth
