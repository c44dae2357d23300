#include "cli/manual/topics.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace berth::cli {
namespace {

struct Clue {
    std::string_view words;  // With '|' between.
    Topic topic;
};

/// A placeholder goes first: --nodes=HOSTS names nodes, and --nodes=MIN[-MAX] does not.
constexpr auto placeholders = std::to_array<Clue>({
    {"FILE|PATH|PATHS|PATTERN|WHERE|SCRIPT|SOURCE|DEST|DESTINATION|SLURM_CONF|ARGUMENT|TRACE", Topic::Files},
    {"FOLDER", Topic::Folders},
    {"PROGRAM|COMMAND", Topic::Programs},
    {"FEATURES", Topic::Features},
    {"NODES|HOST|HOSTS", Topic::Nodes},
    {"USER|USERS", Topic::Users},
    {"JOB|JOBS|ID|IDS", Topic::Jobs},
});

constexpr auto keys = std::to_array<Clue>({
    {"partition|partitions|partitionname", Topic::Partitions},
    {"constraints|features", Topic::Features},
    {"node|nodename", Topic::Nodes},
    {"gres", Topic::Gres},
    {"gpus|gpus-per-node|gpus-per-socket|gpus-per-task", Topic::GpuModels},
    {"licenses", Topic::Licences},
    {"reservation|reservationname", Topic::Reservations},
    {"account|accounts|defaultaccount|parent", Topic::Accounts},
    {"qos|defaultqos", Topic::Qos},
    {"user|users", Topic::Users},
    {"job|jobs|jobid|step|steps", Topic::Jobs},
    {"dependency", Topic::Dependencies},
    {"state|states", Topic::JobStates},
});

bool is_among(std::string_view word, std::string_view words) {
    return std::ranges::any_of(split(words, '|'), [&](std::string_view each) { return each == word; });
}

Topic find_topic(std::span<const Clue> clues, std::string_view word) {
    const auto found = std::ranges::find_if(clues, [&](const Clue& clue) { return is_among(word, clue.words); });
    return found == clues.end() ? Topic::Nothing : found->topic;
}

}  // namespace

Topic topic_of(std::string_view command, std::string_view key, std::string_view placeholder) {
    Topic topic = find_topic(placeholders, placeholder.substr(0, placeholder.find_first_of("[].,")));
    if (topic == Topic::Nothing) topic = find_topic(keys, to_lower(key));
    if (topic == Topic::Jobs && is_among(command, "sacct|seff|show_job|berth why")) return Topic::RecentJobs;
    if (topic == Topic::JobStates && command == "sinfo") return Topic::NodeStates;
    // Its State= is a node's or a partition's.
    if (topic == Topic::JobStates && command == "scontrol") return Topic::Nothing;
    return topic;
}

}  // namespace berth::cli
