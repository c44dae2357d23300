/// sprio: its options and the waiting jobs in, a table out.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/facts/cluster.h"
#include "cli/flags.h"

namespace berth::cli::sprio {

struct Options : Invocation {
    std::optional<std::string> jobs;
    std::vector<std::string> users;
    std::vector<std::string> partitions;
    std::optional<std::string> clusters;
    std::optional<std::string> format;
    std::string sort = "i";
    bool no_header = false;
    bool long_form = false;
    bool normalised = false;
    bool weights = false;
};

/// The letters of the format that stand for nothing. As in Slurm, they stop nothing.
std::vector<std::string> unknown_letters(const Options& options);

Result<std::string> render(const Options& options, const ClusterStatus& cluster, std::span<const Job> jobs);

}  // namespace berth::cli::sprio
