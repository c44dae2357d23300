/// The sruns and sallocs that stay with their jobs. Each is told how its job and its step stand, and
/// what it holds is cancelled when it has gone for good.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "core/state.h"

namespace berth {

class Attendance {
public:
    /// What was held before a restart waits for its holder to come back.
    explicit Attendance(State& state);

    /// The first answer comes from `notice`, so that it can tell of a start at once.
    Verdict<> seat(Channel channel, const Identity& caller, const proto::Attend& request,
                   std::vector<std::string> warnings = {});

    /// The command has died.
    void leave(Channel channel);
    /// Its commands may be alive, and will come back by another connection.
    void lose(AgentId agent);
    /// Commands on this host can come back now, so they get less time to.
    void expect(const std::string& host);

    /// Cancels what nobody came back for.
    void expire();
    std::optional<Time> next_due() const;

    /// Acts on the jobs and steps in `effects.changes`.
    void notice();

private:
    /// A whole job, or one of its steps.
    using Holding = std::pair<JobId, std::optional<StepId>>;

    struct Seat {
        Identity caller;
        proto::Attend request;
        JobId job{};
        std::uint32_t restarts = 0;
        std::optional<Step> step;  // As it was last known.
        std::vector<std::string> warnings;
        std::optional<std::pair<JobState, std::optional<JobState>>> told;  // Of the job and of the step.

        std::optional<Holding> holding() const;
    };

    struct Orphan {
        std::string host;
        Time deadline;
    };

    /// Returns whether the seat stays.
    bool update(Channel channel, Seat& seat);
    Verdict<> provide_step(Seat& seat, Job& job);
    void tell(Channel channel, Seat& seat, const Job* job, bool more);
    void abandon(Holding holding, const std::string& host);
    void cancel(Holding holding, std::string_view why);
    void remove(Channel channel);

    State& state_;
    std::map<Channel, Seat> seats_;
    std::set<std::pair<JobId, Channel>> by_job_;
    std::set<Channel> newcomers_;
    std::map<Holding, Orphan> orphans_;
};

}  // namespace berth
