/// How a step's tasks stand, and the lines in which srun says so.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/usage.h"
#include "syntax/index_set.h"

namespace berth::cli::srun {

/// Tasks of one node that ended alike.
struct TaskEnd {
    std::string node;
    IndexSet ranks;
    ExitStatus exit;
    bool is_out_of_memory = false;

    bool is_failure() const { return is_out_of_memory || exit != ExitStatus{}; }
};

class Tally {
public:
    explicit Tally(std::uint32_t tasks) : running_{{0, tasks - 1}} {}

    void add(TaskEnd end);

    bool is_any_running() const { return !running_.empty(); }

    /// "n1: tasks 0-2: Exited with exit code 3", for the failures since the last call.
    std::vector<std::string> take_failures();

    /// "tasks 1-2: running", and the like for those that have ended.
    std::vector<std::string> states() const;

    /// That of the highest signal or, if there was none, the highest exit code.
    int status() const;

private:
    IndexSet running_;
    IndexSet exited_;
    IndexSet failed_;
    ExitStatus worst_;
    bool is_out_of_memory_ = false;
    std::vector<TaskEnd> unreported_;
};

}  // namespace berth::cli::srun
