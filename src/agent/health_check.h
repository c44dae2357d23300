/// HealthCheckProgram. As in Slurm, its result decides nothing: the program drains a node itself, with scontrol.
#pragma once

#include <span>

#include "agent/errand.h"
#include "api/state_dir.h"
#include "model/rules.h"

namespace berth {

class HealthCheck {
public:
    struct Handlers {
        /// Whether the host is in a state to be checked.
        std::function<bool(HealthScope)> is_wanted;
        std::function<void()> first_ended;
    };

    HealthCheck(Loop& loop, StateDir dir, Handlers handlers)
        : dir_{std::move(dir)}, handlers_{std::move(handlers)}, errand_{loop}, next_{loop} {}

    /// The first time that there is a program, it runs at once.
    void configure(const NodeRules& rules, std::vector<std::string> nodes);
    /// Whether that run is still under way. The nodes take no jobs meanwhile.
    bool is_awaited() const { return is_awaited_; }

private:
    void schedule();
    void run();

    StateDir dir_;
    Handlers handlers_;
    NodeRules rules_;
    std::vector<std::string> nodes_;
    bool has_run_ = false;
    bool is_awaited_ = false;
    Errand errand_;
    Timer next_;
};

/// What `berthd check-health` does: runs the program for each node in turn, and prints what went wrong.
Result<> check_health(const StateDir& dir, const std::string& program, std::span<const std::string> nodes);

}  // namespace berth
