/// A job's steps on this host, as the shepherd sees them: a runner for each step and node.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/refusal.h"
#include "shepherd/as_user.h"
#include "shepherd/children.h"
#include "shepherd/moment.h"
#include "shepherd/step/leash.h"

namespace berth {

/// What a runner or a TaskEpilog has left after its tasks were due to be killed.
inline constexpr Duration time_to_tidy_up = 10s;

class Steps {
public:
    explicit Steps(const Assignment& assignment) : assignment_{assignment} {}

    /// A new step starts at the next `tend`. One that has ended is reported again.
    void obey(const proto::StepOrder& order);
    /// Also any that is ordered later.
    void halt_all(Halt halt);
    void signal(int number, std::optional<StepId> only) const;
    void set_suspended(bool is_suspended);

    Verdict<> admit(const proto::Attach& attach, const Fd& caller) const;

    /// Returns whether it was a runner.
    bool note(const Death& death);
    void tend();
    Due next_due() const;

    std::vector<pid_t> runners() const;
    bool have_ended_job() const;
    void report(proto::Marker& marker, bool is_final);

private:
    using Key = std::pair<StepId, std::string>;

    struct Runner {
        Child process;
        Leash leash;
        Due deadline;
        std::optional<Halt> halt;
        Due kill_at;
    };

    void start(const Step& step, std::uint32_t place);
    void halt(Runner& runner, Halt how) const;
    void end(const Key& key, const Ending& ending);

    const Assignment& assignment_;
    std::map<StepId, Step> ordered_;
    std::map<Key, Runner> runners_;
    std::map<Key, Ending> ended_;
    std::set<Key> unreported_;
    std::optional<StepId> last_step_;  // Its end is the job's.
    std::optional<Halt> halt_;
    Due suspended_since_;
};

}  // namespace berth
