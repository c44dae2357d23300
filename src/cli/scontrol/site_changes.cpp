/// The keys of `scontrol update NodeName=` and `scontrol update PartitionName=`.

#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/scontrol/changes.h"
#include "config/partitions.h"

namespace berth::cli::scontrol {
namespace {

using Text = std::string_view;
using Nodes = proto::UpdateNodes;

template <auto open>
Result<> text(Nodes& update, Text value) {
    *(update.*open)() = value;
    return {};
}

/// The shell leaves the quotes of Reason='"bad disk"' in place.
Result<> reason(Nodes& update, Text value) {
    if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"')) value = value.substr(1, value.size() - 2);
    return text<&Nodes::mutable_reason>(update, value);
}

/// A node has one list, which is both what is available and what is active.
Result<> features(Nodes& update, Text value) {
    if (update.has_features() && update.features() != value) {
        return fail("scontrol: error: ActiveFeatures that differ from AvailableFeatures are not supported",
                    "all of a node's features are active");
    }
    return text<&Nodes::mutable_features>(update, value);
}

Result<> weight(Nodes& update, Text value) {
    const auto number = parse_number<std::uint32_t>(value);
    if (!number) return fail(fmt::format("scontrol: error: Weight value ({}) is not a valid number", value));
    update.set_weight(*number);
    return {};
}

struct NodeState {
    Text keyword;
    std::size_t least;
    Nodes::State state;
};

constexpr auto node_states = std::to_array<NodeState>({
    {"DOWN", 2, Nodes::DOWN},
    {"DRAIN", 3, Nodes::DRAIN},
    {"IDLE", 1, Nodes::RESUME},
    {"RESUME", 3, Nodes::RESUME},
    {"UNDRAIN", 3, Nodes::UNDRAIN},
});

Result<> state(Nodes& update, Text value) {
    const NodeState* const found = find_keyword(node_states, value);
    if (found == nullptr) {
        return fail(fmt::format("Invalid input: State={}\nRequest aborted", value),
                    "a node may be set to DOWN, DRAIN, IDLE, RESUME or UNDRAIN");
    }
    update.set_state(found->state);
    return {};
}

struct NodeKey {
    Text keyword;
    std::size_t least;
    Result<> (*read)(Nodes&, Text);
    Text refusal;
};

constexpr Text from_file = "change it in slurm.conf, and run `scontrol reconfigure`";

constexpr auto node_keys = std::to_array<NodeKey>({
    {"NodeName", 4, text<&Nodes::mutable_nodes>},
    {"ActiveFeatures", 3, features},
    {"AvailableFeatures", 3, features},
    {"Features", 1, features},
    {"Comment", 3, text<&Nodes::mutable_comment>},
    {"Reason", 1, reason},
    {"State", 1, state},
    {"Weight", 1, weight},
    {"CpuBind", 3, nullptr, "TaskPlugin and srun --cpu-bind decide"},
    {"Extra", 1, nullptr, "a node has one remark: set Comment"},
    {"Gres", 1, nullptr, from_file},
    {"NodeAddr", 5, nullptr, from_file},
    {"NodeHostname", 5, nullptr, from_file},
});

/// Only the short forms are here. Which values Berth honours is for slurm.conf's reader to say.
struct PartitionKey {
    Text keyword;
    std::size_t least;
    Text refusal;
};

// clang-format off
constexpr auto partition_keys = std::to_array<PartitionKey>({
    {"PartitionName", 2}, {"Nodes", 1}, {"State", 2}, {"Default", 7}, {"DefaultTime", 8}, {"Hidden", 1}, {"LLN", 1},
    {"AllocNodes", 6}, {"AllowAccounts", 6}, {"AllowGroups", 6}, {"AllowQos", 6}, {"Alternate", 3}, {"CpuBind", 3},
    {"DefCpuPerGPU", 10}, {"DefMemPerCPU", 10}, {"DefMemPerGPU", 10}, {"DefMemPerNode", 10}, {"DenyAccounts", 5},
    {"DenyQos", 5}, {"DisableRootJobs", 2}, {"ExclusiveUser", 1}, {"GraceTime", 5}, {"JobDefaults", 4},
    {"MaxCPUsPerNode", 4}, {"MaxMemPerCPU", 10}, {"MaxMemPerNode", 10}, {"MaxNodes", 4}, {"MaxTime", 4},
    {"MinNodes", 2}, {"OverSubscribe", 5}, {"OverTimeLimit", 5}, {"PreemptMode", 3}, {"Priority", 3},
    {"PriorityJobFactor", 9}, {"PriorityTier", 9}, {"QOS", 1}, {"ReqResv", 3}, {"RootOnly", 3}, {"Shared", 2},
    {"TRESBillingWeights", 1},
});
// clang-format on

}  // namespace

Result<Nodes> read_node_changes(Words words) {
    Nodes update;
    for (const std::string& word : words) {
        const NodeKey* const key = BERTH_TRY(find_key(node_keys, word));
        BERTH_TRY(key->read(update, *Assignment{word}.value));
    }
    const bool closes = update.has_state() && (update.state() == Nodes::DOWN || update.state() == Nodes::DRAIN);
    if (closes && update.reason().empty())
        return fail("You must specify a reason when DOWNING or DRAINING a node. Request denied", "add Reason=\"...\"");
    if (!update.has_state() && !update.has_reason() && !update.has_comment() && !update.has_features() &&
        !update.has_weight()) {
        return fail("No changes specified");
    }
    return update;
}

Result<PartitionChanges> read_partition_changes(Words words, const Partition& partition) {
    PartitionChanges changes{partition};
    config::Line line{{"PartitionName", partition.name}};
    for (const std::string& word : words) {
        const Text key = BERTH_TRY(find_key(partition_keys, word))->keyword;
        const Text value = *Assignment{word}.value;
        if (key == "Nodes") changes.nodes = value;
        if (key == "Nodes" || key == "PartitionName") continue;
        line.push_back({std::string{key}, std::string{value}});
    }
    const Site no_nodes;
    config::Report report;
    auto read = config::read_partitions({&line, 1}, partition, {no_nodes, {}}, report);
    // An error or a remark opens with the pair's place in its file, which is empty here, and a colon.
    if (!read) return fail("scontrol: error: Invalid input" + read.error().message, read.error().hint);
    if (read->empty()) return fail("scontrol: error: Invalid input: DEFAULT cannot be a partition's name");
    for (const config::Finding& finding : report.findings) {
        if (finding.judgement.support < config::Support::Unsupported) continue;
        return fail(fmt::format("scontrol: error: Update of this parameter is not supported: {}", finding.key),
                    finding.judgement.why);
    }
    changes.partition = std::move(read->front());
    for (const std::string& remark : report.remarks) changes.remarks.push_back(remark.substr(remark.find(' ') + 1));
    return changes;
}

}  // namespace berth::cli::scontrol
