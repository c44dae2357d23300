/// Whether this host's nodes are fit for jobs: its hardware against their claims, and the paths that they must have.
#pragma once

#include <map>

#include "agent/health_check.h"
#include "hardware/fitting.h"

namespace berth {

class Inspector {
public:
    struct Handlers {
        std::function<void(std::vector<proto::Fittings>)> fitted;
        /// After each welcome, as soon as all is known, and after each change.
        std::function<void(const proto::Checkup&)> found;
        std::function<bool(HealthScope)> wants_health_check;
    };

    Inspector(Loop& loop, const StateDir& dir, Handlers handlers);

    void configure(const proto::Welcome& welcome);
    /// Whether launches must wait for `fitted`.
    bool is_surveying() const { return !claims_.empty() && !hardware_; }

    /// One that the rest of the agent has found. Empty for none.
    void set_host_fault(const std::string& fault);

private:
    struct Path {
        explicit Path(Loop& loop) : probe{loop} {}

        Errand probe;
        std::optional<std::string> fault;  // Unset before the first answer.
    };

    void make_round();
    void survey();
    void probe(const std::string& name, Path& path);
    void fit();
    void report();

    Loop& loop_;
    Handlers handlers_;
    std::vector<std::string> nodes_;
    std::vector<Node> claims_;  // One for each of the nodes, or none if they are emulated.
    Duration between_rounds_{};
    int rounds_since_survey_ = 0;

    std::optional<proto::Hardware> hardware_;
    std::vector<Fit> fits_;
    std::map<std::string, Path> paths_;
    std::string host_fault_;
    std::optional<std::string> reported_;  // The last checkup since the last welcome.

    Errand surveyor_;
    HealthCheck health_;
    Timer next_round_;
};

/// What `berthd probe` does: prints "ok", or why the path cannot be used. It hangs if the filesystem does.
Result<> probe_path(const std::string& path);

}  // namespace berth
