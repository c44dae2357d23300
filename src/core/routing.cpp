#include "core/routing.h"

#include <algorithm>

#include "base/text.h"

namespace berth {
namespace {

bool lists(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::any_of(names, [&](const std::string& each) { return equals_ignoring_case(each, name); });
}

/// As in Slurm, an allow list makes the deny list void.
bool permits(const std::vector<std::string>& allowed, const std::vector<std::string>& denied, std::string_view name) {
    return allowed.empty() ? !lists(denied, name) : lists(allowed, name);
}

std::optional<Bar> bar_to_user(const Partition& partition, const JobSpec& spec) {
    const bool is_root = spec.owner.uid == Uid::Root;
    if (!may_use(partition, spec.owner)) return Bar::Group;
    if (!permits(partition.allow_accounts, partition.deny_accounts, spec.request.account)) return Bar::Account;
    if (!permits(partition.allow_qos, partition.deny_qos, spec.request.qos)) return Bar::Qos;
    if (partition.root_only && !is_root) return Bar::RootOnly;
    if (partition.disable_root_jobs && is_root) return Bar::NoRoot;
    return std::nullopt;
}

Reason reason_for(Bar bar) {
    switch (bar) {
        case Bar::NodeCount: return Reason::PartitionNodeLimit;
        case Bar::TimeLimit: return Reason::PartitionTimeLimit;
        case Bar::Malformed:
        case Bar::NoFit: return Reason::BadConstraints;
        default: return Reason::PartitionConfig;
    }
}

/// Adds the job's options in one partition, or says why it has none.
std::optional<Reason> add_options(Layout& layout, const Job& job, std::string_view name, std::vector<Option>& options) {
    const auto index = layout.site.find_partition(name);
    if (!index) return Reason::PartitionConfig;
    const Partition& partition = layout.site[*index];
    if (partition.state == PartitionState::Down) return Reason::PartitionDown;
    if (partition.state == PartitionState::Inactive) return Reason::PartitionInactive;
    const JobRequest& request = job.request();
    const std::shared_ptr<const Shaped> shaped = layout.shape(request.resources, *index);
    if (const auto bar = bar_to(layout, *job.spec, *index, *shaped)) return reason_for(*bar);

    const Duration most = std::min(time_limit_in(partition, request), partition.max_time);
    const Duration least = std::min(request.min_time.value_or(most), most);
    const Standing standing = standing_of(job, *index, layout.inventory);
    if (shaped->preferred)
        options.emplace_back(std::shared_ptr<const Shape>{shaped, &*shaped->preferred}, standing, least, most);
    options.emplace_back(std::shared_ptr<const Shape>{shaped, &*shaped->shape}, standing, least, most);
    return std::nullopt;
}

}  // namespace

bool may_use(const Partition& partition, const Identity& user) {
    return partition.allow_groups.empty() || user.uid == Uid::Root ||
           std::ranges::find_first_of(partition.allow_groups, user.group_names) != partition.allow_groups.end();
}

std::optional<Bar> bar_to(const Layout& layout, const JobSpec& spec, PartitionIndex index, const Shaped& shaped) {
    const Partition& partition = layout.site[index];
    if (const auto bar = bar_to_user(partition, spec)) return bar;
    if (!shaped.shape) return Bar::Malformed;
    const Shape& shape = *shaped.shape;
    const JobRequest& request = spec.request;
    if (!std::ranges::includes(partition.nodes, shape.required)) return Bar::OutsideNodes;

    const std::size_t most_nodes =
        std::min<std::size_t>(partition.max_nodes.value_or(max_count), partition.nodes.size());
    if (shape.min_nodes > most_nodes || shape.max_nodes < partition.min_nodes) return Bar::NodeCount;
    if (!shaped.fits_when_idle) {
        std::int64_t cpus = 0;
        for (const NodeIndex node : partition.nodes) cpus += layout.site[node].cpus;
        const std::int64_t sharing = shape.overcommit ? shape.min_nodes : shaped.demand.tasks;
        return sharing * request.resources.cpus_per_task.value_or(1) > cpus ? Bar::CpuCount : Bar::NoFit;
    }
    if (request.min_time.value_or(time_limit_in(partition, request)) > partition.max_time) return Bar::TimeLimit;
    return std::nullopt;
}

Duration time_limit_in(const Partition& partition, const JobRequest& request) {
    const Duration by_default = std::min(partition.default_time.value_or(unlimited), partition.max_time);
    return request.time_limit.value_or(std::max(by_default, request.min_time.value_or(0s)));
}

Duration least_time(const JobRequest& request) {
    const Duration least = request.min_time.value_or(request.time_limit.value_or(unlimited));
    return least == unlimited ? 0s : least;
}

std::expected<std::vector<Option>, Reason> options_of(Layout& layout, const Job& job) {
    std::vector<Option> options;
    std::optional<Reason> first_reason;
    for (const std::string_view name : split(job.request().partitions, ',')) {
        const auto reason = add_options(layout, job, name, options);
        if (!first_reason) first_reason = reason;
    }
    if (options.empty()) return std::unexpected{first_reason.value_or(Reason::PartitionConfig)};
    return options;
}

}  // namespace berth
