/// A node's state as sinfo names it, orders it and picks by it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/node.h"

namespace berth::cli::sinfo {

/// "drng" and "draining". Each ends in '*' while the node does not answer, or in '$' if it is
/// under maintenance and yet in another state.
std::string short_state(const NodeStatus& status);
std::string long_state(const NodeStatus& status);

/// "allocated+drain".
std::string complete_state(const NodeStatus& status);

std::uint32_t state_rank(const NodeStatus& status);

/// It runs jobs, or is still stopping one.
bool is_busy(const NodeStatus& status);

/// The words of --states that some node could match.
std::vector<std::string> state_words();

/// The value of --states: "idle,mixed" for either, "idle&drain" for both.
class StateFilter {
public:
    using Test = bool (*)(const NodeStatus&);

    static Result<StateFilter> parse(std::string_view text);

    bool empty() const { return tests_.empty(); }
    bool passes(const NodeStatus& status) const;

private:
    std::vector<Test> tests_;
    bool needs_all_ = false;
};

}  // namespace berth::cli::sinfo
