/// What an option's value or an operand names, as told from the words of its table.
#pragma once

#include <cstdint>
#include <string_view>

namespace berth::cli {

enum class Topic : std::uint8_t {
    Nothing,
    // The shell knows these.
    Files,
    Folders,
    Programs,
    // The cluster knows these.
    Partitions,
    Features,
    Nodes,
    Gres,
    GpuModels,
    Licences,
    Reservations,
    Accounts,
    Qos,
    Users,
    Jobs,
    RecentJobs,  // Those that have ended too.
    // These are Slurm's words.
    Dependencies,
    JobStates,
    NodeStates,
};

/// `key` is an option's name, the KEY of KEY=VALUE or the word ahead of an operand, and may be empty.
/// `placeholder` is how the help writes the value.
Topic topic_of(std::string_view command, std::string_view key, std::string_view placeholder);

}  // namespace berth::cli
