/// The machine that the agent runs on.
#pragma once

#include <optional>
#include <string>

#include "api/state_dir.h"
#include "base/result.h"
#include "base/time.h"
#include "proto/agent.pb.h"

namespace berth {

proto::HostReport measure_host(Time agent_started);

/// Makes the names of emulated nodes resolve to loopback, for this thread and the processes that it
/// starts from now on. It gives them a mount namespace with their own /etc/hosts, which takes root.
class EmulatedNames {
public:
    explicit EmulatedNames(const StateDir& dir) : path_{dir.host() + "/hosts"} {}

    Result<> set(const proto::Welcome& welcome);

private:
    std::string path_;
    std::optional<std::string> real_hosts_;  // Known once it is covered.
};

}  // namespace berth
