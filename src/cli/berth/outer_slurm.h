/// The Slurm whose job this process is in: its commands, and its variables.
#pragma once

#include <sys/types.h>

#include <array>
#include <span>
#include <string>
#include <vector>

#include "cli/berth/allotment.h"

namespace berth::cli {

Variables own_variables();

/// The names of those that describe Slurm's job or give defaults to its commands, and so would mislead Berth's.
/// Those by which Slurm's commands find their cluster are not among them.
std::vector<std::string> outer_variables(const Variables& variables);

class OuterSlurm {
public:
    /// Takes the first srun on PATH that is not Berth's.
    static Result<OuterSlurm> find(const Variables& variables, const Allotment& allotment);

    /// Starts `berthd WORDS...` once on each node, with all that the job has there, and returns srun's process.
    Result<pid_t> start_on_nodes(std::span<const std::string> words, std::array<int, 3> descriptors) const;
    /// The same, to its end. Returns the output.
    Result<std::string> run_on_nodes(std::span<const std::string> words) const;

    /// By node. Empty if the site does not tell.
    decltype(Whereabouts::addresses) addresses() const;

private:
    OuterSlurm() = default;

    std::vector<std::string> srun_command(std::span<const std::string> words) const;
    Result<std::string> run(std::vector<std::string> command) const;

    std::string folder_;  // Of its commands.
    std::string job_;
    std::vector<std::string> nodes_;
    std::vector<std::string> environment_;
};

}  // namespace berth::cli
